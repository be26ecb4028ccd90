"""Installed outside the checkout, from a wheel and from a git URL."""

import json
import os
import shutil
import subprocess
import sys
import urllib.request
import venv
import zipfile

import pytest

from tests.support.builders import ROOT, write_files
from workflow import run


def call(*command, folder):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        list(map(str, command)), cwd=folder, env=environment, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def repository(tmp_path):
    """The working tree as a fresh repository, with the browser runtime that installing it has fetched already."""
    copy = tmp_path / "repository"
    for name in call("git", "ls-files", "--cached", "--others", "--exclude-standard", folder=ROOT).splitlines():
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    shutil.copytree(ROOT / "static/runtime", copy / "static/runtime")
    write_files(copy, {"static/node_modules/fetched": "", ".gitignore": ""})
    for arguments in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Copy"],
    ):
        call("git", *arguments, folder=copy)
    return copy


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_run_build_and_serve_work_once_installed(origin, repository, tmp_path):
    source = f"git+{repository.as_uri()}"
    if origin == "wheel":
        call(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, repository, folder=tmp_path)
        source = next(tmp_path.glob("*.whl"))
        with zipfile.ZipFile(source) as wheel:
            packages = {name.partition("/")[0] for name in wheel.namelist() if ".dist-info" not in name}
            assert packages == {"stagecheck", "workflow"} and "stagecheck/py.typed" in wheel.namelist()
    venv.create(tmp_path / "env")
    programs = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    call(
        sys.executable, "-m", "pip", "--python", programs / "python", "install", "--no-compile", source, folder=tmp_path
    )
    repository.rename(tmp_path / "gone")

    command = programs / "stagecheck"
    assert json.loads(call(command, "run", "campus", "--json", folder=tmp_path))["digest"] == run("campus").digest
    scored = call(
        programs / "python", "-c", "import stagecheck; print(stagecheck.run('campus').score)", folder=tmp_path
    )
    assert scored.strip() == run("campus").score
    call(command, "build", "site", folder=tmp_path)
    wheels = json.loads((tmp_path / "site/stagecheck-site.json").read_bytes())["wheels"]
    assert {"stagecheck", "msgspec", "micropip", "pypdf"} <= wheels.keys()
    assert (tmp_path / "site/static/entailment/graph.onnx").is_file()
    assert (tmp_path / "site/static/entailment/worker.js").is_file()
    with subprocess.Popen(
        [command, "serve", "--port", "0", "--no-open"], cwd=tmp_path, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with opener.open(server.stdout.readline().strip() + wheels["stagecheck"]) as response:
                assert response.read() == (tmp_path / "site" / wheels["stagecheck"]).read_bytes()
        finally:
            server.terminate()
