"""Mutates the checks, the evaluator, the graders and the gate, and counts the mutants that the tests kill (Linux).

A mutant changes one comparison, operator, condition, number or boolean. It lives in a forked process, where the tests
that reach its line are run. Name files, as in `gate stating`, to mutate only those.
"""

import ast
import gc
import multiprocessing
import os
import pkgutil
import signal
import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from types import CodeType, FrameType, FunctionType
from typing import Any, NamedTuple

import pytest
from _pytest.runner import runtestprotocol

from benchmarks.measuring import Stopwatch, show
from tests.support.builders import ROOT

PACKAGES = ("checks", "evaluation", "graders", "matching/claims", "matching/references")
TARGETS = [
    *(path for name in PACKAGES for path in sorted((ROOT / "workflow" / name).glob("*.py"))),
    ROOT / "workflow/analysis/gate.py",
]
TESTS = [f"tests/{name}" for name in ("checks", "evaluation", "graders", "matching", "analysis", "pipeline", "runs")]
TESTS += [
    "tests/formats/importers/test_other_tools.py",
    "tests/formats/importers/test_tool_files.py",
    "tests/formats/messages",
    "tests/candidates",
]
_NOT_THE_REAL_MODEL = "not error_rates and not seldom_pass"
_LIKELIEST = (
    "tests/checks",
    "tests/evaluation",
    "tests/graders/test_labelled",
    "tests/matching/claims/test_words",
    "tests/analysis/test_gate",
)
# A mutant that no test has failed on by then counts as alive. One that takes five times as long has hung.
SECONDS = 10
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


class Mutant(NamedTuple):
    """The code of its whole file, and the file and line that differ."""

    code: CodeType
    place: tuple[str, int]
    description: str


def _harmless(function: ast.AST) -> Iterator[ast.AST]:
    """What decides nothing: where a quotation in a message is cut, and whether `zip` checks its lengths."""
    for node in ast.walk(function):
        if isinstance(node, ast.keyword) and node.arg == "strict":
            yield node.value
        elif isinstance(node, ast.Call) and ast.unparse(node.func) in ("shorten", "some"):
            yield from node.args[1:]


def mutants(path: Path) -> Iterator[Mutant]:
    """Only the bodies of functions are changed."""
    tree, seen = ast.parse(path.read_text("utf-8")), set()
    for function in (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)):
        seen.update(_harmless(function))
        nodes = [node for statement in function.body for node in ast.walk(statement) if node not in seen]
        seen.update(nodes)
        for node in nodes:
            for field, value in _changes(node):
                original, before = getattr(node, field), ast.unparse(node).partition("\n")[0]
                setattr(node, field, value)
                code = compile(ast.fix_missing_locations(tree), path, "exec")
                setattr(node, field, original)
                line = getattr(getattr(node, "test", node), "lineno", 0)
                yield Mutant(code, (str(path), line), f"{path.parent.name}/{path.name}:{line} {field} of {before[:60]}")


def _codes(code: CodeType) -> Iterator[CodeType]:
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from [inner, *_codes(inner)]


def _install(mutant: Mutant) -> None:
    codes = {(code.co_qualname, code.co_firstlineno): code for code in _codes(mutant.code)}
    for function in gc.get_objects():
        if type(function) is FunctionType and function.__code__.co_filename == mutant.place[0]:
            own = function.__code__
            function.__code__ = codes.get((own.co_qualname, own.co_firstlineno), own)


def _passes(test: Any, following: pytest.Item | None) -> bool:
    return not any(report.failed for report in runtestprotocol(test, log=False, nextitem=following))


class Mutation:
    """A pytest plug-in that takes the place of its loop."""

    def __init__(self, names: list[str]) -> None:
        self.paths = [path for path in TARGETS if path.stem in (names or [path.stem])]
        self.mutants = [mutant for path in self.paths for mutant in mutants(path)]
        self.tests: list[pytest.Item] = []
        # For each line, the tests that reach it: how long each takes, and its position.
        self.reach: dict[tuple[str, int], list[tuple[float, int]]] = defaultdict(list)
        self.survivors: list[str] = []

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        self.tests = session.items
        # So that no fork has to.
        for module in pkgutil.walk_packages([str(ROOT / "workflow")], "workflow."):
            if not module.name.endswith("__main__"):
                import_module(module.name)
        for position, (seconds, places) in enumerate(_in_forks(self.traced, len(self.tests))):
            for place in places:
                self.reach[place].append((seconds, position))
        lives = _in_forks(self.survives, len(self.mutants))
        self.survivors = [mutant.description for mutant, own in zip(self.mutants, lives, strict=True) if own]
        return True

    def traced(self, position: int) -> tuple[float, set[tuple[str, int]]]:
        reached, files = set(), set(map(str, self.paths))

        def note(frame: FrameType, event: str, argument: object) -> Any:
            if frame.f_code.co_filename not in files:
                return None
            reached.add((frame.f_code.co_filename, frame.f_lineno))
            return note

        threading.settrace(note)
        sys.settrace(note)
        with Stopwatch() as watch:
            is_sound = _passes(self.tests[position], None)
        sys.settrace(None)
        return watch.seconds, reached if is_sound else set()  # A test that fails anyway would kill every mutant.

    def survives(self, number: int) -> bool:
        mutant = self.mutants[number]
        tests = [self.tests[position] for _, position in sorted(self.reach[mutant.place])]
        tests.sort(key=lambda test: not test.nodeid.startswith(_LIKELIEST))
        _install(mutant)
        signal.signal(signal.SIGVTALRM, _give_up)
        signal.setitimer(signal.ITIMER_VIRTUAL, 5 * SECONDS, 1)
        end = time.monotonic() + SECONDS
        return all(time.monotonic() > end or _passes(*pair) for pair in pairwise([*tests, None]))


def _give_up(*signalled: object) -> None:
    pytest.fail("It hangs.")


_work: list[Callable[[int], Any]] = []


def _do(number: int) -> Any:
    return _work[-1](number)


def _in_forks(work: Callable[[int], Any], times: int) -> list[Any]:
    """Each call has a process of its own, so that neither a mutant nor a cache outlives it."""
    _work.append(work)
    with multiprocessing.get_context("fork").Pool(os.cpu_count(), maxtasksperchild=1) as pool:
        return pool.map(_do, range(times), chunksize=1)


def main() -> None:
    mutation = Mutation(sys.argv[1:])
    pytest.main(
        ["-q", "--tb=no", "--capture=sys", "-p", "no:cacheprovider", "-k", _NOT_THE_REAL_MODEL, *TESTS],
        plugins=[mutation],
    )
    show("Survivors", [[line] for line in mutation.survivors])
    made = Counter(mutant.description.partition("/")[0] for mutant in mutation.mutants)
    living = Counter(line.partition("/")[0] for line in mutation.survivors)
    made["all"], living["all"] = made.total(), living.total()
    show(
        "Killed",
        [[name, f"{own - living[name]} of {own}", f"{1 - living[name] / own:.1%}"] for name, own in made.items()],
    )


if __name__ == "__main__":
    main()
