"""The wheel that micropip installs in the browser: the engine, the page's Python and the built-in suites."""

import hashlib
import shutil
import tempfile
import zipfile
from pathlib import Path

from workflow.site.runtime import FIRST_SCREEN, draw_first_screen, precompile

_COMMAND_ONLY = ("workflow/cli/", "workflow/site/", "stagecheck/pytest_", "stagecheck/__main__")


def current(root: Path) -> Path:
    """The wheel under `root`. In a checkout it is rebuilt whenever the source has changed."""
    folder = root / "static/runtime/pyodide"
    if not (root / "app").is_dir():
        return next(folder.glob("stagecheck-*.whl"))
    files = _contents(root)
    fingerprint = hashlib.sha256(repr(sorted(files.items())).encode()).hexdigest()
    version = f"0.{int(fingerprint[:10], 16)}"
    wheel = folder / f"stagecheck-{version}-py3-none-any.whl"
    if wheel.is_file() and (root / FIRST_SCREEN).is_file():
        return wheel

    draw_first_screen(root)
    info = f"stagecheck-{version}.dist-info"
    files[f"{info}/METADATA"] = f"Metadata-Version: 2.1\nName: stagecheck\nVersion: {version}\n".encode()
    files[f"{info}/WHEEL"] = b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    files[f"{info}/RECORD"] = b""
    # The code stays zipped inside the wheel: unpacking hundreds of files would slow every start.
    code = {name: files.pop(name) for name in list(files) if name.endswith(".py")}
    with tempfile.TemporaryDirectory() as scratch:
        _write_zip(Path(scratch, "code.zip"), code)
        precompile(root, Path(scratch))
        files["stagecheck/code.zip"] = Path(scratch, "code.zip").read_bytes()
        _write_zip(Path(scratch, wheel.name), files)
        for outdated in folder.glob("stagecheck-*.whl"):
            outdated.unlink()
        shutil.copyfile(Path(scratch, wheel.name), wheel)
    return wheel


def _write_zip(path: Path, files: dict[str, bytes]) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(name), data)


def _contents(root: Path) -> dict[str, bytes]:
    contents = {}
    for package in ("stagecheck", "workflow", "app"):
        for file in (root / package).rglob("*.py"):
            name = file.relative_to(root).as_posix()
            if not name.startswith(_COMMAND_ONLY):
                contents[name] = file.read_bytes()
    for file in (root / "cases").rglob("*.*"):
        contents[f"stagecheck/{file.relative_to(root).as_posix()}"] = file.read_bytes()
    return contents
