"""What the pytest plugin adds to a pytest that does not use it."""

import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.measuring import Stopwatch, show

ROUNDS = 41


def main() -> None:
    seconds: dict[str, list[float]] = {"stagecheck": [], "no:stagecheck": []}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "test_it.py").write_text("def test_it():\n    pass\n")
        for _ in range(ROUNDS):
            for plugin, taken in seconds.items():
                flags = ["-p", plugin] if plugin.startswith("no:") else []
                with Stopwatch() as watch:
                    subprocess.run(
                        [sys.executable, "-m", "pytest", *flags], cwd=folder, capture_output=True, check=True
                    )
                taken.append(watch.seconds)
    added = median(on - off for on, off in zip(*seconds.values(), strict=True))
    rows = [["Without it", f"{1000 * median(seconds['no:stagecheck']):.0f} ms"], ["Added", f"{1000 * added:.1f} ms"]]
    show(f"One empty test, median of {ROUNDS} pairs", rows)


if __name__ == "__main__":
    main()
