"""A command as a browser's "Copy as cURL" quotes it, for a POSIX shell or for Windows' cmd, split into words."""

import re
import shlex

_QUOTED = re.compile(r"""\$'((?:[^'\\]|\\.)*)'|'[^']*'|"(?:[^"\\]|\\.)*"|\\.""", re.DOTALL)
_ESCAPE = re.compile(r"\\(?:([0-7]{1,3})|x([0-9a-fA-F]{1,2})|u([0-9a-fA-F]{1,4})|(.))", re.DOTALL)
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}


def shell_words(command: str) -> list[str]:
    """Raises ValueError if a quote is not closed."""
    if re.search(r'\s\^"', command):
        # A caret protects the next character. What is left is quoted as in a POSIX shell.
        command = re.sub(r"\^(?:\r?\n|(.))", lambda found: found[1] or "", command)
    command = _QUOTED.sub(_without_escapes, re.sub(r"[\\^`]\r?\n", " ", command))
    return shlex.split(command)


def _without_escapes(quoted: re.Match[str]) -> str:
    """`$'…'`, which shlex does not know, in plain quotes."""
    if quoted[1] is None:
        return quoted[0]
    text = _ESCAPE.sub(_character, quoted[1])
    # An emoji comes as two escapes.
    return shlex.quote(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))


def _character(escape: re.Match[str]) -> str:
    octal, byte, code, other = escape.groups()
    if other:
        return _CONTROLS.get(other, other if other in "\\'\"?" else escape[0])
    return chr(int(octal, 8) if octal else int(byte or code, 16))
