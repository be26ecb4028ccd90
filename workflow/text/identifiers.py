"""Names that have to be exact: `trust_env`, `--force`, `B12`, `O-`, and the values given to them."""

import re

_IDENTIFIER = re.compile(
    r"(?<![\w-])(?:[\w.+-]{1,64}@\w[\w.-]{0,80}\w|\d+\.\d+\.\d+-(?:alpha|beta|rc|dev)|--[a-z][\w-]+|[A-Za-z][A-Za-z0-9]{0,60}(?:_[A-Za-z0-9]+)+|[A-Z]{1,3}\d+[A-Z]?\b"
    r"|(?:AB|[A-FO])[+-](?![\w+-]))"
)
_ASSIGNMENT = re.compile(r"(?<![\w.])([A-Za-z_][\w.]{0,60})`? ?(?:= ?|(?<=`) to `?)[\"']?([\w./-]*\w)")
_SIGN_IN_WORDS = re.compile(r"\b(AB|[ABO])[ -](positive|negative|pos|neg)\b")


def identifiers(text: str) -> set[str]:
    """The text's identifiers, folded."""
    text = _SIGN_IN_WORDS.sub(lambda match: match[1] + ("+" if match[2][0] == "p" else "-"), text.replace("−", "-"))
    return {name.casefold() for name in _IDENTIFIER.findall(text)}


def assignments(text: str) -> dict[str, set[str]]:
    """The values that the text gives each name, as in `verify=False`."""
    given: dict[str, set[str]] = {}
    for name, value in _ASSIGNMENT.findall(text):
        plain = value.removesuffix(".0") if value[0].isdigit() else value
        given.setdefault(name.casefold(), set()).add(plain.casefold())
    return given
