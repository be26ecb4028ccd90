"""Assembles the site. `serve` and `build` use the same files, so what is tested is what is shipped."""

import hashlib
import json

from workflow.models.local import model
from workflow.models.local.embedding import EMBEDDING, SCALE, ZERO
from workflow.models.local.files import LocalModel
from workflow.site import engine_wheel, runtime
from workflow.suite.built_in import ROOT

MARKER = "stagecheck-site.json"
# The local model's code, which neither start-up nor the service worker's installation fetches.
_ON_DEMAND = ("static/entailment/", "static/runtime/entailment/")


def site_files() -> dict[str, bytes]:
    """Every file of the site, by its relative URL."""
    if not (ROOT / "static/runtime/recipe.txt").is_file():
        raise OSError("the browser runtime is missing. Install the project with `pip install .`, which fetches it")
    engine_wheel.current(ROOT)
    files = {file.relative_to(ROOT).as_posix(): file.read_bytes() for file in runtime.page_files(ROOT)}
    page = (ROOT / "index.html").read_bytes().decode()
    files["index.html"] = _with_first_screen(page, files.pop(runtime.FIRST_SCREEN))
    files["static/entailment/graph.onnx"] = model.GRAPH.read_bytes()
    files["licences.txt"] = files.pop("static/runtime/licences.txt")
    # A service worker controls only the folder that it is served from.
    offline = files.pop("static/offline.js")
    wheels = {name.rpartition("/")[2].partition("-")[0]: name for name in files if name.endswith(".whl")}
    hashes = {name: hashlib.sha256(data).hexdigest() for name, data in sorted(files.items())}
    build = hashlib.sha256(json.dumps(hashes).encode() + offline).hexdigest()[:16]
    description = {
        "build": build,
        "wheels": wheels,
        "files": [*hashes, MARKER, "offline.js"],
        "on_demand": [name for name in hashes if name.startswith(_ON_DEMAND)],
        "model": _described(model.ENTAILMENT),
        "search_model": _described(EMBEDDING) | {"scale": SCALE, "zero": ZERO},
    }
    files[MARKER] = json.dumps(description).encode()
    # The build's name is in the script, so that a new build is a new service worker.
    files["offline.js"] = f"const BUILD = {json.dumps(build)};\n".encode() + offline
    return files


def _described(local: LocalModel) -> dict[str, object]:
    files = [file._asdict() | {"url": file.url()} for file in local.files]
    return {"label": local.label, "page": local.page, "files": files, "most_tokens": local.most_tokens}


def _with_first_screen(page: str, drawn: bytes) -> bytes:
    """In templates, which show nothing: only the page can tell whether this visitor is new."""
    templates = [f'<template data-region="{name}">{html}</template>\n' for name, html in json.loads(drawn).items()]
    return page.replace("</body>", f"{''.join(templates)}</body>").encode()
