"""promptfoo's configuration, or a list of its tests. Providers are never called, and no code is run."""

from collections.abc import Iterator
from itertools import product
from math import prod
from typing import Any

from workflow.formats.columns.fields import ANSWER_FIELDS
from workflow.formats.decoding import decode
from workflow.formats.files import suffix
from workflow.formats.importers.promptfoo import csv_thresholds
from workflow.formats.importers.promptfoo.assertions import read_assertion
from workflow.formats.importers.promptfoo.tests import row_of
from workflow.formats.importers.rows import given, with_rows
from workflow.formats.tables.json_rows import parse_json, read_json_rows
from workflow.formats.tables.links import PREFIX, Origin, linked
from workflow.formats.tables.paths import at
from workflow.formats.tables.table import Row, Table, check_row_count
from workflow.validation import limits
from workflow.validation.errors import InputError, refuse

_DATA = (".yaml", ".yml", ".json")
_TEXT = (".txt", ".md", ".html", ".xml", ".j2")
_TABLES = (".csv", ".tsv", ".jsonl")
_MOST_LINKS_FOLLOWED = 100_000


def recognises(table: Table) -> bool:
    """Whether it is a configuration with tests, or the tests alone."""
    if not _is_config(table):
        return any(_is_test(cells) for _, cells in table.rows)
    config = table.rows[0][1]
    tests = config.get("tests") or []
    if isinstance(tests, str) or "scenarios" in config:
        return not config.keys().isdisjoint(("prompts", "providers", "defaultTest")) or PREFIX in str(tests)
    if not isinstance(tests, list) or any(map(_has_own_question, tests)):
        return False
    return "providers" in config or any(_is_test(test) or str(test).startswith(PREFIX) for test in tests)


def _has_own_question(value: Any) -> bool:
    """promptfoo keeps the question in `vars`."""
    return isinstance(value, dict) and any(ANSWER_FIELDS.named(name) == "question" for name in value)


def _is_config(table: Table) -> bool:
    return table.is_one_object and not {"tests", "scenarios"}.isdisjoint(table.header)


def _is_test(value: Any) -> bool:
    if not isinstance(value, dict) or _has_own_question(value):
        return False
    return isinstance(value.get("vars"), dict) or isinstance(value.get("assert"), list)


def convert(table: Table, origin: Origin) -> list[Table]:
    """A row for each test, and for each combination of the variables that are lists."""
    if not _is_config(table):
        return [with_rows(table, _Config(table.file, {}, origin).rows(table.rows))]
    config = table.rows[0][1]
    reader = _Config(table.file, config, origin)
    tests = config.get("tests") or []
    rows = list(reader.rows(origin.rows("tests", tests) if isinstance(tests, list) else [(1, tests)]))
    rows += reader.scenario_rows()
    unused = " and ".join(f"`{key}`" for key in ("prompts", "providers") if config.get(key))
    warnings = [f"its {unused} are not used. The assistant that you name gets each test's variables."] if unused else []
    return [with_rows(table, rows, *warnings)]


class _Config:
    """Follows a configuration's links and applies its defaults."""

    def __init__(self, file: str, config: dict[str, Any], origin: Origin) -> None:
        self._file, self._config, self._origin = file, config, origin
        self._line, self._followed, self._made = 1, 0, 0
        self._loaded: dict[str, list[Any]] = {}
        self._default = next(iter(self._tests(config.get("defaultTest") or {})), {})
        self._prompts = [self._prompt(prompt) for prompt in _as_list(config.get("prompts"))]

    def rows(self, tests: list[tuple[int, Any]], shared: dict[str, Any] | None = None) -> Iterator[Row]:
        for self._line, written in tests:
            for test in self._tests(written):
                for row in self._expanded(_merged(_merged(self._default, shared or {}), test)):
                    yield self._line, row

    def scenario_rows(self) -> Iterator[Row]:
        for written in _as_list(self._config.get("scenarios")):
            for scenario in self._objects(written):
                tests = [(self._line, test) for test in _as_list(scenario.get("tests")) or [{}]]
                for shared in self._tests(scenario.get("config") or {}):
                    yield from self.rows(tests, shared)

    def _refusal(self, message: str) -> InputError:
        return refuse(self._file, message, self._line)

    def _prompt(self, prompt: Any) -> str:
        text = str(prompt.get("raw") or prompt.get("id") if isinstance(prompt, dict) else prompt)
        files = linked(self._origin.files, text) if text.startswith(PREFIX) else {}
        return "\n".join(decode(name, data) for name, data in files.items()) or text

    def _objects(self, written: Any, depth: int = 0) -> list[dict[str, Any]]:
        """The objects that a value stands for: itself, its items, or what it links or refers to."""
        self._followed += depth > 1
        if depth > limits.NESTING or self._followed > _MOST_LINKS_FOLLOWED + 100 * self._made:
            raise self._refusal("its links lead in a circle, or repeat too much. Write the tests out.")
        if isinstance(written, dict) and "$ref" in written:
            written = self._referred(str(written["$ref"]))
        elif isinstance(written, dict) and "path" in written and not _is_test(written):
            written = written["path"]
        elif isinstance(written, dict):
            return [written]
        if isinstance(written, str):
            written = self._load(written, _DATA + _TABLES)
        return [nested for item in _as_list(written) for nested in self._objects(item, depth + 1)]

    def _referred(self, reference: str) -> Any:
        link, _, path = reference.partition("#/")
        found = self._load(link, _DATA)[0] if link else self._config
        found = at(found, path.replace("/", ".")) if path else found
        if found is None:
            raise self._refusal(f"`$ref` “{reference}” leads nowhere. Correct it.")
        return found

    def _tests(self, written: Any) -> list[dict[str, Any]]:
        tests = []
        for test in self._objects(written):
            variables: dict[str, Any] = {}
            for listed in self._objects(test.get("vars") or {}):
                if at(listed, "assert.0.type"):
                    raise self._refusal("an `assert` is indented under `vars`, where it checks nothing. Move it left.")
                variables |= {name: self._variable(value) for name, value in listed.items()}
            tests.append(test | {"vars": variables, "assert": self._assertions(test.get("assert"), 0)})
        return tests

    def _assertions(self, written: Any, depth: int) -> list[Any]:
        assertions = []
        for item in self._objects(_as_list(written), depth):
            value = item.get("value")
            is_text = isinstance(value, str) and value.startswith(PREFIX) and suffix(value) in _TEXT
            if is_text and linked(self._origin.files, str(value)):
                item = item | {"value": self._load(str(value), _TEXT)[0]}
            if "assert" in item:
                item = item | {"assert": self._assertions(item["assert"], depth + 1)}
            assertions.append(item)
        return assertions

    def _variable(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._variable(item) for item in value]
        if not (isinstance(value, str) and value.startswith(PREFIX)):
            return value
        loaded = self._load(value, _TEXT + _DATA)
        return loaded[0] if len(loaded) == 1 else loaded

    def _load(self, link: str, kinds: tuple[str, ...]) -> list[Any]:
        if suffix(link) not in kinds:
            raise self._refusal(
                f"“{link}” cannot be read as data. Write the values out, or link to one of {', '.join(kinds)}."
            )
        if link not in self._loaded:
            self._loaded[link] = [_parsed(name, data) for name, data in linked(self._origin.files, link).items()]
        if not self._loaded[link]:
            raise self._refusal(f"“{link}” is not a file in the suite's folder. Put it there.")
        return self._loaded[link]

    def _expanded(self, test: dict[str, Any]) -> Iterator[dict[str, Any]]:
        options = test["options"]
        choices = {}
        for name, value in test["vars"].items():
            is_several = isinstance(value, list) and value and isinstance(value[0], str)
            choices[name] = value if is_several and not options.get("disableVarExpansion") else [value]
        self._made += prod(map(len, choices.values()))
        check_row_count(self._file, self._made)
        is_transformed = bool(options.get("transform") or options.get("postprocess"))
        for values in product(*choices.values()):
            variant = test | {"vars": dict(zip(choices, values, strict=True))}
            yield row_of(variant, self._prompts, is_transformed=is_transformed) | given(
                answer=test.get("providerOutput")
            )


def _as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def _merged(default: dict[str, Any], test: dict[str, Any]) -> dict[str, Any]:
    merged = default | test | {key: (default.get(key) or {}) | (test.get(key) or {}) for key in ("vars", "options")}
    inherited = [] if at(test, "options.disableDefaultAsserts") else default.get("assert", [])
    return merged | {"assert": inherited + test.get("assert", [])}


def _parsed(name: str, data: bytes) -> Any:
    text, kind = decode(name, data), suffix(name)
    if kind in _TEXT:
        return text.strip()
    if kind == ".json":
        return parse_json(name, text)
    if kind in _DATA:
        from workflow.formats.tables.yaml_rows import YamlFile

        documents = [value for _, value in YamlFile(name, text).documents]
        return documents[0] if len(documents) == 1 else documents
    from workflow.formats.tables.delimited import read_delimited

    table = read_json_rows(name, text) if kind == ".jsonl" else read_delimited(name, text, lambda _: False)
    if table.problems:
        raise InputError(table.problems)
    if csv_thresholds.recognises(table):
        table = csv_thresholds.with_thresholds(table)
    return [cells if _is_test(cells) else _test_in_row(cells) for _, cells in table.rows]


def _test_in_row(cells: dict[str, Any]) -> dict[str, Any]:
    assertions, variables = [], {}
    for name, cell in cells.items():
        if not name.startswith(("__", "_expected")):
            variables[name] = cell
        elif name.lstrip("_").lower().startswith("expected") and cell is not None and str(cell).strip():
            assertion = read_assertion(str(cell).strip(), {})
            assertions.append(
                {
                    "type": "not-" * assertion.negated + assertion.type,
                    "value": assertion.value,
                    "threshold": assertion.threshold,
                }
            )
    extras = given(description=cells.get("__description") or None, providerOutput=cells.get("__providerOutput"))
    return {"vars": variables, "assert": assertions} | extras
