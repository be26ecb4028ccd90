"""The licence notices of everything that the site bundles, taken from the packages themselves."""

import json
import re
import zipfile
from email.parser import BytesParser
from pathlib import Path

from workflow.models.local.model import ENTAILMENT

_LICENCE_FILE = re.compile(r"(?i)(^|/)(licen[cs]e|copying)[^/]*$")
_INSIDE_PYODIDE = (
    "CPython and its standard library (inside Pyodide): PSF-2.0, https://docs.python.org/3/license.html\n"
    "Emscripten runtime (inside Pyodide): MIT, https://github.com/emscripten-core/emscripten/blob/main/LICENSE"
)
_MODEL = f"The graph of {ENTAILMENT.name}, without its weights: Apache-2.0, {ENTAILMENT.page}"


def licence_text(node_modules: Path, wheels: list[Path]) -> str:
    """An index of the bundled packages, followed by each one's licence."""
    notices = [*_npm_notices(node_modules), *map(_wheel_notice, wheels)]
    index = "\n".join(heading for heading, _ in notices)
    texts = "".join(f"\n\n{'=' * 80}\n{heading}\n\n{text.strip()}" for heading, text in notices if text)
    return f"This site bundles:\n\n{index}\n{_INSIDE_PYODIDE}\n{_MODEL}{texts}\n"


def _npm_notices(node_modules: Path) -> list[tuple[str, str]]:
    notices = []
    lock = json.loads((node_modules.parent / "package-lock.json").read_text("utf-8"))
    for path, locked in lock["packages"].items():
        folder = node_modules.parent / path
        if not path or locked.get("dev") or not folder.is_dir():
            continue
        package = json.loads((folder / "package.json").read_text("utf-8"))
        heading = f"{package['name']} {package['version']}: {package.get('license')}, {package.get('homepage', '')}"
        files = sorted(file for file in folder.iterdir() if file.is_file() and _LICENCE_FILE.search(file.name))
        notices.append((heading.rstrip(", "), "\n".join(file.read_text("utf-8") for file in files)))
    return notices


def _wheel_notice(wheel: Path) -> tuple[str, str]:
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        metadata = next(name for name in names if name.endswith("/METADATA"))
        fields = BytesParser().parsebytes(archive.read(metadata))
        text = "\n".join(archive.read(name).decode("utf-8", "replace") for name in names if _LICENCE_FILE.search(name))
    classified = [line.split(" :: ")[-1] for line in fields.get_all("Classifier", []) if line.startswith("License")]
    licence = fields["License-Expression"] or ", ".join(classified) or fields["License"]
    return f"{fields['Name']} {fields['Version']}: {licence}", text
