"""Every check, on a machine that has only Python: `python3 tests/check.py [--quick] [pytest arguments]`.

`--quick` installs nothing more once there is a `.venv`, and leaves out the tests that are marked slow.
"""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")
# actionlint, for the workflow in the manual. It is on conda-forge, and not on PyPI.
LINTER = ROOT / ".venv/actionlint/bin"


def run(*command):
    print("$", *command, flush=True)
    environment = os.environ | {"PATH": os.pathsep.join([str(PROGRAMS), os.environ["PATH"], str(LINTER)])}
    return subprocess.run([PROGRAMS / command[0], *command[1:]], cwd=ROOT, env=environment, check=False).returncode


def main():
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Stagecheck needs Python 3.11 or later.")
    is_quick, arguments = "--quick" in sys.argv, [word for word in sys.argv[1:] if word != "--quick"]
    is_new = not PROGRAMS.is_dir()
    if is_new:
        venv.create(ROOT / ".venv", with_pip=True)
    # This also builds the browser runtime, once for all the tests.
    if (is_new or not is_quick) and run("python", "-m", "pip", "install", "--quiet", "--editable", ".[dev,meaning]"):
        return 1
    if not is_quick and run("python", "-m", "tests.support.browsers"):
        return 1
    if not (is_quick or shutil.which("actionlint") or LINTER.exists()) and (micromamba := shutil.which("micromamba")):
        run(micromamba, "create", "--quiet", "--yes", "-p", str(LINTER.parent), "-c", "conda-forge", "actionlint")
    checks = [
        ("ruff", "check", "."),
        ("ruff", "format", "--check", "."),
        ("mypy",),
        ("lint-imports",),
        ("pytest", "-q", "-n", "2", "--dist", "worksteal", *(["-m", "not slow"] if is_quick else []), *arguments),
    ]
    failed = [check[0] for check in checks if run(*check)]
    if failed:
        print("Failed:", ", ".join(failed))
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
