"""Where the page and the built-in suites are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
if (_PACKAGE / "_data").is_dir():  # Installed.
    ROOT = _PACKAGE / "_data"
elif _PACKAGE.parent.is_file():  # In the browser, where the code is a zip beside the suites.
    ROOT = _PACKAGE.parent.parent
else:  # A checkout.
    ROOT = _PACKAGE.parent
CASES = ROOT / "cases"
DEFAULT_SUITE = "campus"


def built_in_names() -> list[str]:
    """The built-in suites, the default one first."""
    names = sorted(path.name for path in CASES.iterdir() if path.is_dir())
    return sorted(names, key=lambda name: name != DEFAULT_SUITE)
