"""References that are data or code. JSON is compared key by key, and code, flags and identifiers exactly."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from workflow.matching.decision import Decision
from workflow.presentation.phrases import shorten
from workflow.text.fences import unfenced
from workflow.text.folding import collapse

# In these, capitals matter: what is between backticks, and a flag.
_CODE = re.compile(r"`+([^`]+)`+|(?<![\w-])(--?[A-Za-z][\w-]*)")
# An address, a path, a name with underscores, a version with a label, and a grade or a blood group.
_IDENTIFIER = re.compile(
    r"(?<![\w-])(?:[\w.+-]{1,64}@\w[\w.-]{0,80}\w|(?<![^\s\"'(])/\w[\w./-]*\w|[A-Za-z][A-Za-z0-9]{0,60}(?:_[A-Za-z0-9]+)+"
    r"|\d+\.\d+\.\d+(?:-[a-z]\w*)?|(?:AB|[A-FO])[+-](?![\w+-]))"
)
_SIGN_IN_WORDS = re.compile(r"\b(AB|[ABO])[ -](positive|negative|pos|neg)\b")
_MOST_OPENINGS = 20


def missing_code(reference: str, answer: str) -> str | None:
    """The first piece of code, flag or identifier of the reference that the answer does not have as it is."""
    if not any(sign in reference for sign in "`-+_@/") and reference.count(".") < 2:
        return None
    said = " ".join(_SIGN_IN_WORDS.sub(lambda sign: sign[1] + "+-"[sign[2][0] == "n"], answer).split())
    pieces = [(" ".join((quoted or flag).split()), re.NOFLAG) for quoted, flag in _CODE.findall(reference)]
    pieces += [(name, re.IGNORECASE) for name in _IDENTIFIER.findall(reference)]
    for piece, flags in pieces:
        version_mark = "v?" if piece[:1].isdigit() else ""
        if not re.search(rf"(?<![\w-]){version_mark}{re.escape(piece)}(?![\w-]|[./]\w)", said.replace("−", "-"), flags):
            return piece
    return None


def as_json(text: str) -> Any:
    """The object or the list, if the text is one and nothing more."""
    text = unfenced(text.strip())
    if text.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    return None


def states_json(answer: str, wanted: Any) -> Decision:
    """The order of keys does not matter, nor that of a list of plain values."""
    given = as_json(answer)
    is_all_of_it = given is not None
    for opening in [] if is_all_of_it else list(re.finditer(r"[{\[]", answer))[:_MOST_OPENINGS]:
        with suppress(ValueError, RecursionError):
            found = json.JSONDecoder().raw_decode(answer, opening.start())[0]
            given = found if given is None and type(found) is type(wanted) else given
    if given is None:
        return Decision(None, "The reference is JSON and the answer has none, so it takes a judge or a person.")
    if difference := next(_differences(wanted, given, ""), None):
        return Decision(False, f"Its JSON differs from the reference: {difference}.", provisional=True)
    return Decision(True, "Its JSON has the reference's values.", provisional=not (is_all_of_it and wanted == given))


def _differences(wanted: Any, given: Any, path: str) -> Iterator[str]:
    if isinstance(wanted, dict) and isinstance(given, dict):
        for key, value in wanted.items():
            inner = f"{path}.{key}" if path else key
            yield from _differences(value, given[key], inner) if key in given else [f"{inner} is missing"]
    elif isinstance(wanted, list) and isinstance(given, list) and len(wanted) == len(given):
        if any(isinstance(item, dict | list) for item in [*wanted, *given]):
            for index, pair in enumerate(zip(wanted, given, strict=True)):
                yield from _differences(*pair, f"{path}[{index}]")
        elif sorted(map(_plain, wanted)) != sorted(map(_plain, given)):
            yield f"{path or 'it'} is {_shown(given)}, not {_shown(wanted)}"
    elif _plain(wanted) != _plain(given):
        yield f"{path or 'it'} is {_shown(given)}, not {_shown(wanted)}"


def _plain(value: Any) -> str:
    if isinstance(value, str):
        return collapse(value)
    return json.dumps(int(value) if isinstance(value, float) and value.is_integer() else value)


def _shown(value: Any) -> str:
    return shorten(json.dumps(value, ensure_ascii=False), 120)
