"""Mutates the evaluator, the checks and the gate, and counts the mutants that the tests kill.

It works on a copy of the source. A mutant changes one comparison, operator, condition, number or boolean.
"""

import ast
import copy
import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import Queue
from subprocess import DEVNULL, Popen, TimeoutExpired

from benchmarks.measuring import show
from tests.support.builders import ROOT

TARGETS = [
    *sorted((ROOT / "workflow/checks").glob("*.py")),
    *sorted((ROOT / "workflow/evaluation").glob("*.py")),
    ROOT / "workflow/analysis/gate.py",
]
# For each file, the tests likeliest to notice come first, as the first failure ends the run.
FIRST_TESTS = {
    "assertions": "tests/formats/test_other_tools.py",
    "cost": "tests/evaluation/test_cost.py",
    "counts": "tests/pipeline/test_stages.py",
    "gate": "tests/analysis/test_gate.py",
}
TESTS = [
    "tests/evaluation/test_checks.py",
    "tests/evaluation/test_measures.py",
    *FIRST_TESTS.values(),
    "tests/runs/test_runs.py",
]
SECONDS = 60
_SWAPS: dict[type, type] = {
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
}


def _changes(node: ast.AST) -> Iterator[tuple[str, object]]:
    if isinstance(node, ast.Compare):
        yield "ops", [_SWAPS[type(node.ops[0])](), *node.ops[1:]]
    elif isinstance(node, ast.BoolOp | ast.BinOp) and type(node.op) in _SWAPS:
        yield "op", _SWAPS[type(node.op)]()
    elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        yield "operand", ast.UnaryOp(ast.Not(), node.operand)
    elif isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        yield "value", not node.value if isinstance(node.value, bool) else node.value + 1
    elif isinstance(node, ast.If | ast.IfExp) and not isinstance(node.test, ast.Compare | ast.UnaryOp):
        yield "test", ast.UnaryOp(ast.Not(), node.test)


def mutants(path: Path) -> Iterator[tuple[Path, str, str]]:
    """Each mutant's file, source and description. Only the bodies of functions are changed."""
    tree = ast.parse(path.read_text("utf-8"))
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    for node in dict.fromkeys(
        inner for function in functions for statement in function.body for inner in ast.walk(statement)
    ):
        for field, value in _changes(node):
            original, before = getattr(node, field), ast.unparse(copy.copy(node)).partition("\n")[0]
            setattr(node, field, value)
            yield path, ast.unparse(tree), f"{path.name}:{getattr(node, 'lineno', 0)} {field} of {before[:70]}"
            setattr(node, field, original)


def passes(folder: Path, first: str) -> bool:
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-xq",
        "--assert=plain",
        "-p",
        "no:cacheprovider",
        *dict.fromkeys([first, *TESTS]),
    ]
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    with Popen(command, cwd=folder, env=environment, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True) as tests:
        try:
            return tests.wait(SECONDS) == 0
        except TimeoutExpired:
            os.killpg(tests.pid, signal.SIGKILL)
            return False


def main() -> None:
    everything = [mutant for path in TARGETS if path.stem in (sys.argv[1:] or [path.stem]) for mutant in mutants(path)]
    workers = os.cpu_count() or 1
    copies: Queue[Path] = Queue()

    def survives(mutant: tuple[Path, str, str]) -> bool:
        (path, source, _), folder = mutant, copies.get()
        target = folder / path.relative_to(ROOT)
        original = target.read_bytes()
        target.write_text(source, "utf-8")
        try:
            return passes(folder, FIRST_TESTS.get(path.stem, TESTS[0]))
        finally:
            target.write_bytes(original)
            copies.put(folder)

    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(workers) as pool:
        for folder in (Path(scratch, str(number)) for number in range(workers)):
            for name in ("workflow", "tests", "cases"):
                shutil.copytree(ROOT / name, folder / name)
            shutil.copy(ROOT / "pyproject.toml", folder)
            copies.put(folder)
        if not passes(folder, TESTS[0]):
            sys.exit("The tests fail before any mutation.")
        survivors = [
            mutant[2] for mutant, lives in zip(everything, pool.map(survives, everything), strict=True) if lives
        ]
    killed = len(everything) - len(survivors)
    show(
        f"{killed} of {len(everything)} mutants killed ({killed / len(everything):.1%}). Survivors",
        [[line] for line in survivors],
    )


if __name__ == "__main__":
    main()
