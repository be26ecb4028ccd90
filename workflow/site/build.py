"""Assembles the site. `serve` and `build` use the same files, so what is tested is what is shipped."""

import hashlib
import json

from workflow.site import engine_wheel, runtime
from workflow.suite.built_in import ROOT

MARKER = "stagecheck-site.json"


def site_files() -> dict[str, bytes]:
    """Every file of the site, by its relative URL."""
    if not (ROOT / "static/runtime/recipe.txt").is_file():
        raise OSError("the browser runtime is missing. Install the project with `pip install .`, which fetches it")
    engine_wheel.current(ROOT)
    files = {file.relative_to(ROOT).as_posix(): file.read_bytes() for file in runtime.page_files(ROOT)}
    files["index.html"] = (ROOT / "index.html").read_bytes()
    files["licences.txt"] = files.pop("static/runtime/licences.txt")
    # A service worker controls only the folder that it is served from.
    offline = files.pop("static/offline.js")
    wheels = {name.rpartition("/")[2].partition("-")[0]: name for name in files if name.endswith(".whl")}
    hashes = {name: hashlib.sha256(data).hexdigest() for name, data in sorted(files.items())}
    build = hashlib.sha256(json.dumps(hashes).encode() + offline).hexdigest()[:16]
    files[MARKER] = json.dumps({"build": build, "wheels": wheels, "files": [*hashes, MARKER, "offline.js"]}).encode()
    # The build's name is in the script, so that a new build is a new service worker.
    files["offline.js"] = f"const BUILD = {json.dumps(build)};\n".encode() + offline
    return files
