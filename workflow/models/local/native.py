"""The model on CPython, through onnxruntime. `static/entailment/network.js` does the same in the page."""

import json
import mmap
import os
from collections.abc import Sequence
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

from workflow.models.local.files import LocalModel
from workflow.models.local.model import ENTAILMENT, GRAPH, MOST_TOKENS, TOKENIZER, WEIGHTS, Inference, Pair, tidy
from workflow.validation.errors import describe, refuse

_START, _SEPARATOR = 1, 2
_ERRORS_ONLY = 3


def require_libraries(model: LocalModel = ENTAILMENT) -> None:
    """Refuses, before anything is downloaded, if the extra is not installed."""
    # Its official builds report to their maker unless this is set before they load.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        for name in ("onnxruntime", "tokenizers"):
            import_module(name)
    except ImportError as error:
        hint = "Install it with `pip install onnxruntime tokenizers`."
        raise refuse("", f"The {model.label} needs the extra `meaning` ({describe(error)}). {hint}") from None


def load_tokenizer(path: Path) -> Any:
    """One that neither pads nor cuts a text, whatever its file asks for."""
    from tokenizers import Tokenizer

    tokenizer: Any = Tokenizer.from_str(
        json.dumps(json.loads(path.read_bytes()) | {"truncation": None, "padding": None})
    )
    # Before 1.0 there is nothing to compile, and the user's own assistant may need such a version.
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


def session_options() -> Any:
    """What both models are run with."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = _ERRORS_ONLY
    # Threads that spin while they wait make it slower whenever the machine has other work.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return options


def join(premise: list[int], hypothesis: list[int]) -> list[int]:
    """A pair's token ids, at most `MOST_TOKENS`. The longer text loses its end first."""
    room = MOST_TOKENS - 3
    hypothesis = hypothesis[: max(room // 2, room - len(premise))]
    return [_START, *premise[: room - len(hypothesis)], _SEPARATOR, *hypothesis, _SEPARATOR]


class NativeEntailer:
    """The `Entailer` for a folder whose files have been checked. It blocks, and never suspends."""

    def __init__(self, folder: Path) -> None:
        require_libraries()
        import onnxruntime

        self._tokenizer, options = load_tokenizer(folder / TOKENIZER.name), session_options()
        # As bytes, since onnxruntime follows no link out of a folder, and the hub's own cache is made of links.
        with (folder / WEIGHTS.name).open("rb") as file:
            self._weights = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        options.add_external_initializers_from_files_in_memory([WEIGHTS.name], [self._weights], [WEIGHTS.size])
        self._session = onnxruntime.InferenceSession(GRAPH.read_bytes(), options, ["CPUExecutionProvider"])

    async def infer(self, pairs: Sequence[Pair]) -> list[Inference]:
        return [self._infer(tidy(pair)) for pair in pairs]

    def _infer(self, pair: Pair) -> Inference:
        premise, hypothesis = (self._tokenizer.encode(text, add_special_tokens=False).ids for text in pair)
        contradicts, entails, _ = self._session.run(None, {"ids": join(premise, hypothesis)})[0].tolist()
        return Inference(entails, contradicts)


@lru_cache(maxsize=1)
def load(folder: Path) -> NativeEntailer:
    """The model, loaded once for all the runs of a process."""
    return NativeEntailer(folder)
