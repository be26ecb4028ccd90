"""Every check, on a machine that has only Python: `python3 tests/check.py [pytest arguments]`."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")


def run(*command):
    print("$", *command, flush=True)
    environment = os.environ | {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run([PROGRAMS / command[0], *command[1:]], cwd=ROOT, env=environment, check=False).returncode


def main():
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Stagecheck needs Python 3.11 or later.")
    if not PROGRAMS.is_dir():
        venv.create(ROOT / ".venv", with_pip=True)
    if run("python", "-m", "pip", "install", "--quiet", "--editable", ".[dev,meaning]") or run(
        "python", "-m", "tests.support.browsers"
    ):
        return 1
    checks = [
        ("ruff", "check", "."),
        ("ruff", "format", "--check", "."),
        ("mypy",),
        ("lint-imports",),
        ("pytest", "-q", *sys.argv[1:]),
    ]
    failed = [check[0] for check in checks if run(*check)]
    if failed:
        print("Failed:", ", ".join(failed))
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
