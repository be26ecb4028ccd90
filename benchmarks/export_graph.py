"""Writes the entailment model's ONNX graph: `python -m benchmarks.export_graph FOLDER`.

FOLDER holds the hub's `config.json` and `model.safetensors`. The graph holds no weights, only their offsets in that
file, so users need no torch. This script needs torch, transformers and onnx, which the project does not install.
"""

import io
import json
import sys
from pathlib import Path

import onnx
import torch
from transformers import AutoModelForSequenceClassification

from workflow.models.local.model import GRAPH, WEIGHTS


class Probabilities(torch.nn.Module):
    """From one pair's token ids to contradiction, entailment and neither. With no padding there is no mask."""

    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return self.model(input_ids=ids.unsqueeze(0)).logits[0].softmax(-1)


def trace(folder: Path) -> onnx.ModelProto:
    """The graph, with its weights inside."""
    model = AutoModelForSequenceClassification.from_pretrained(folder)
    exported = io.BytesIO()
    torch.onnx.export(
        Probabilities(model).eval(),
        (torch.arange(1, 20),),
        exported,
        input_names=["ids"],
        output_names=["probabilities"],
        dynamic_axes={"ids": {0: "tokens"}},
        opset_version=17,
        # Folding would transpose the weights, and they would no longer be the file's bytes.
        do_constant_folding=False,
        dynamo=False,
    )
    return onnx.load_from_string(exported.getvalue())


def point_at_weights(graph: onnx.GraphProto, weights: bytes) -> None:
    """Replaces each initialiser's bytes with where they are in the safetensors file."""
    header_end = 8 + int.from_bytes(weights[:8], "little")
    header = json.loads(weights[8:header_end])
    for tensor in graph.initializer:
        start, end = (header_end + offset for offset in header[tensor.name.removeprefix("model.")]["data_offsets"])
        if weights[start:end] != tensor.raw_data:
            sys.exit(f"{tensor.name} differs from the file's.")
        onnx.external_data_helper.set_external_data(tensor, WEIGHTS.name, start, end - start)
        tensor.ClearField("raw_data")


def strip(graph: onnx.GraphProto) -> None:
    """Removes stack traces, which name this machine's folders, and the names that nothing needs."""
    graph.ClearField("doc_string")
    for node in graph.node:
        for field in ("doc_string", "metadata_props", "name"):
            node.ClearField(field)
        for attribute in node.attribute:
            if attribute.HasField("g"):
                strip(attribute.g)


def main() -> None:
    folder = Path(sys.argv[1])
    model = trace(folder)
    point_at_weights(model.graph, (folder / WEIGHTS.name).read_bytes())
    strip(model.graph)
    GRAPH.write_bytes(model.SerializeToString())


if __name__ == "__main__":
    main()
