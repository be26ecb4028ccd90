"""Which model grades by meaning, and what every way of running it provides."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from workflow.models.local.files import LocalModel, ModelFile

MODEL = "cross-encoder/nli-deberta-v3-xsmall"
REVISION = "a150876415327c80daeff35ca6f68f5ed8cf5c24"
# Written by `benchmarks/export_graph.py`. It holds no weights, only their offsets in `WEIGHTS`.
GRAPH = Path(__file__).with_name("graph.onnx")
MOST_TOKENS = 256
# Longer text is cut before it is split into tokens, which would take long and be thrown away.
MOST_CHARACTERS = 4000


_FOLDER = f"{MODEL}/resolve/{REVISION}"
TOKENIZER = ModelFile(
    "tokenizer.json", 8_656_624, "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964", _FOLDER
)
WEIGHTS = ModelFile(
    "model.safetensors", 283_353_172, "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9", _FOLDER
)
FILES = (TOKENIZER, WEIGHTS)
ENTAILMENT = LocalModel(MODEL, REVISION, FILES, MOST_TOKENS, "local model", "STAGECHECK_MODEL_DIR")
DOWNLOAD_MB = ENTAILMENT.megabytes


class Pair(NamedTuple):
    """Does the premise imply the hypothesis?"""

    premise: str
    hypothesis: str


class Inference(NamedTuple):
    """Two probabilities. What is left of 1 is "neither"."""

    entails: float
    contradicts: float


class Entailer(Protocol):
    """The loaded model."""

    async def infer(self, pairs: Sequence[Pair]) -> list[Inference]:
        """One inference for each pair, which does not depend on the other pairs."""


# Control characters, invisible marks, halves of surrogate pairs, and private use.
_UNREADABLE = ("Cc", "Cf", "Cs", "Co")


def tidy(pair: Pair) -> Pair:
    """The pair in plain characters and single spaces."""
    return Pair(plain_text(pair.premise), plain_text(pair.hypothesis))


def plain_text(text: str) -> str:
    """What both tokenizers, the command's and the page's, read alike."""
    text = unicodedata.normalize("NFKC", " ".join(text.split())[:MOST_CHARACTERS])
    readable = "".join(character for character in text if unicodedata.category(character) not in _UNREADABLE)
    return " ".join(readable.split())
