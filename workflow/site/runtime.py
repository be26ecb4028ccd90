"""Fetches what the page runs on into `static/runtime`: Pyodide, PyScript, and the libraries of page and engine."""

import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from workflow.site.licences import licence_text

FIRST_SCREEN = "static/runtime/first-screen.json"
MICROPIP = "micropip==0.11.1"
_PYODIDE_FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm")
_ENTAILMENT_FILES = (
    "onnxruntime-web/dist/ort.wasm.bundle.min.mjs",
    "onnxruntime-web/dist/ort-wasm-simd-threaded.wasm",
    "@huggingface/tokenizers/dist/tokenizers.min.mjs",
)
# PyScript's editor, terminal and archive plug-ins load on demand, and the page never asks for them.
_UNUSED_PYSCRIPT = shutil.ignore_patterns("*.map", "*.css", "codemirror*", "xterm*", "zip-*", "service-worker.js")
_RECIPE = ("package-lock.json", "precompile.py", "../workflow/site/runtime.py", "../workflow/site/licences.py")


def page_files(root: Path) -> list[Path]:
    """The files under `static` that a browser loads."""
    static = root / "static"
    files = [file for file in (static / "runtime").rglob("*") if file.is_file()]
    for pattern in ("*.css", "*.js", "entailment/*.js", "*.svg", "worker.py"):
        files.extend(static.glob(pattern))
    return sorted(files)


def fetch(root: Path) -> None:
    """Fills `static/runtime`, unless it was already made from the same pins."""
    static = root / "static"
    runtime = static / "runtime"
    project = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))
    declared = project["project"]["dependencies"] + project["tool"]["stagecheck"]["page-pins"]
    pins = [MICROPIP, *(requirement for requirement in declared if "==" in requirement)]
    recipe = hashlib.sha256(b"".join((static / name).read_bytes() for name in _RECIPE) + str(pins).encode()).hexdigest()
    stamp = runtime / "recipe.txt"
    if stamp.is_file() and stamp.read_text() == recipe and (static / "node_modules").is_dir():
        return

    _run([shutil.which("npm") or "npm", "ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"], static)
    modules = static / "node_modules"
    shutil.rmtree(runtime, ignore_errors=True)
    shutil.copytree(modules / "@pyscript/core/dist", runtime / "pyscript", ignore=_UNUSED_PYSCRIPT)
    shutil.copy(modules / "idiomorph/dist/idiomorph.esm.js", runtime / "idiomorph.js")
    (runtime / "entailment").mkdir()
    for name in _ENTAILMENT_FILES:
        shutil.copy(modules / name, runtime / "entailment")
    pyodide = runtime / "pyodide"
    pyodide.mkdir()
    for name in _PYODIDE_FILES:
        shutil.copy(modules / "pyodide" / name, pyodide)

    with tempfile.TemporaryDirectory() as scratch:
        platform = ["--python-version", "3.14", "--platform", "pyemscripten_2026_0_wasm32", "--only-binary", ":all:"]
        _run([sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "-d", scratch, *platform, *pins], root)
        (runtime / "licences.txt").write_text(licence_text(modules, sorted(Path(scratch).glob("*.whl"))), "utf-8")
        shutil.copy(modules / "pyodide/python_stdlib.zip", scratch)
        precompile(root, Path(scratch))
        shutil.copytree(scratch, pyodide, dirs_exist_ok=True, copy_function=shutil.copyfile)
    pyodide.chmod(0o755)
    _write_lock(modules / "pyodide/pyodide-lock.json", pyodide)
    stamp.write_text(recipe)


def precompile(root: Path, archives: Path) -> None:
    """Turns the source in each archive of a folder into Pyodide's bytecode, in place."""
    _run([shutil.which("node") or "node", "precompile.mjs", str(archives)], root / "static")


def draw_first_screen(root: Path) -> None:
    """In a process of its own, since the engine imports nothing of the page."""
    (root / FIRST_SCREEN).write_text(_run([sys.executable, "-m", "app.platform.first_screen"], root), "utf-8")


def _write_lock(stock_lock: Path, pyodide: Path) -> None:
    # The stock lock lists packages on a CDN. With none in it, nothing can be fetched from outside the site.
    lock = {"info": json.loads(stock_lock.read_text("utf-8"))["info"], "packages": {}}
    (pyodide / "pyodide-lock.json").write_text(json.dumps(lock))


def _run(command: list[str], folder: Path) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        raise OSError(f"`{' '.join(command)}` failed:\n{done.stdout}{done.stderr}")
    return done.stdout
