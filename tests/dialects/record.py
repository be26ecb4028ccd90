"""Plays the same scenes through real libraries, and records what they emit: `python -m tests.dialects.record [NAME…]`.

Each player in `players/` gets an environment of its own under `.environments/`, with the latest versions of what its
`# requires:` line (`// requires:` in JavaScript) names. It prints its recording, which `players/scenes.py` describes.
"""

import json
import re
import shutil
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).parent
_REQUIRES = re.compile(r"^(?:#|//) requires:(.*)", re.MULTILINE)


def play_python(player, packages, folder):
    python = folder / "bin/python"
    if not python.exists():
        venv.create(folder, with_pip=True)
    if packages:
        subprocess.run([python, "-m", "pip", "install", "--quiet", "--upgrade", *packages], check=True)
    listed = json.loads(subprocess.check_output([python, "-m", "pip", "list", "--format=json"]))
    installed = {package["name"].lower().replace("_", "-"): package["version"] for package in listed}
    versions = {name: installed[name] for name in (re.split(r"[\[<>=]", package)[0] for package in packages)}
    return versions, subprocess.check_output([python, player])


def play_javascript(player, packages, folder):
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["npm", "install", "--silent", "--no-package-lock", "--prefix", folder, *packages], check=True)
    versions = {}
    for name in (re.sub(r"(?<=.)@.*", "", package) for package in packages):
        versions[name] = json.loads((folder / "node_modules" / name / "package.json").read_bytes())["version"]
    return versions, subprocess.check_output(["node", shutil.copy(player, folder)])


def record(player):
    name = player.stem.removeprefix("play_")
    packages = " ".join(_REQUIRES.findall(player.read_text("utf-8"))).split()
    play = play_python if player.suffix == ".py" else play_javascript
    versions, printed = play(player, packages, HERE / ".environments" / name)
    recording = {"versions": versions} | json.loads(printed)
    (HERE / "recordings" / f"{name}.json").write_text(json.dumps(recording, ensure_ascii=False) + "\n", "utf-8")
    print(name, versions)


if __name__ == "__main__":
    for player in sorted((HERE / "players").glob("play_*")):
        if not sys.argv[1:] or player.stem.removeprefix("play_") in sys.argv[1:]:
            record(player)
