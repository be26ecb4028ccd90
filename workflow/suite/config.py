"""Reads `suite.json`."""

from datetime import date
from typing import Any, NamedTuple

import msgspec

from workflow.checks.call_limits import tool_names
from workflow.formats.columns.cells import Cells
from workflow.formats.columns.fields import Fields, squash
from workflow.formats.columns.mapping import ColumnMap
from workflow.formats.columns.sheet import Sheet
from workflow.formats.decoding import decode
from workflow.formats.tables.json_rows import parse_json
from workflow.formats.tables.table import Table
from workflow.suite.expectation import Rubric
from workflow.suite.policy import BLOCKABLE, CostModel, Gate, Policy
from workflow.suite.suite import FORMAT
from workflow.text.folding import collapse
from workflow.text.spelling import near_miss
from workflow.text.stemming import SNOWBALL, language_name
from workflow.trace.task import Corpus
from workflow.validation.errors import Diagnostics, InputError, refuse

FILE = "suite.json"
KEYS = tuple(
    "format name description as_of eligible_sources language retrieval_only files labels refusals rubrics cost gate "
    "prompt actions answered_by own_checks $schema".split()
)


class FilePolicy(NamedTuple):
    """The source and expiry that `suite.json` gives to one file's passages."""

    source: str
    expires: date | None


class Config(NamedTuple):
    """What `suite.json` says."""

    name: str = ""
    description: str = ""
    prompt: str = ""
    corpus: Corpus = Corpus()
    policy: Policy = Policy()
    files: dict[str, FilePolicy] | None = None
    is_broken: bool = False
    names_language: bool = False
    answered_by: str = ""
    own_checks: tuple[str, ...] = ()


class _Keys(Cells):
    """The keys of an object in `suite.json`. A problem points at the line of its key."""

    __slots__ = ("source",)
    source: str

    def problem(self, field: str, message: str) -> None:
        self.line = self.source.count("\n", 0, max(0, self.source.find(f'"{field}"'))) + 1
        super().problem(field, message)

    def part(self, values: dict[str, Any], known: tuple[str, ...], *, closed: bool = True) -> "_Keys":
        spellings = {squash(key): key for key in known}
        part = _Keys(
            self.sheet, None, {spellings.get(squash(key), key): value for key, value in values.items()}, values
        )
        part.source = self.source
        for key in part.values:
            if key in known:
                continue
            if meant := near_miss(key, known):
                part.problem(key, f"“{key}” is not a known key. Did you mean `{meant}`?")
            elif closed:
                part.problem(key, f"“{key}” is not a known key. Use {', '.join(known)}.")
            else:
                self.sheet.diagnostics.warnings.append(f"{FILE}: kept, but not used: “{key}”.")
        return part


def read_config(data: bytes, diagnostics: Diagnostics) -> Config:
    """What the file says, with its problems noted in `diagnostics`."""
    try:
        source = decode(FILE, data)
        values = parse_json(FILE, source)
        if not isinstance(values, dict):
            raise refuse(FILE, 'it must be one object, such as {"format": 1, "name": "mine"}.', 1)
    except InputError as error:
        diagnostics.problems += error.problems
        return Config(is_broken=True)
    root = _Keys(Sheet(Table(FILE, [], []), Fields(""), ColumnMap(), diagnostics), None, values, values)
    root.source = source
    if (version := root.whole("format")) and version > FORMAT:
        raise refuse(FILE, f"it has format {version}, and this version reads format {FORMAT}. Update Stagecheck.")
    # The gate's `final` may stand at the top too. Under that name, anything but true or false is the user's own note.
    on_gate = {"final": values.pop("final")} if isinstance(values.get("final"), bool) else {}
    keys = root.part(values, KEYS, closed=False)
    if keys.whole("format") != FORMAT:
        keys.problem("format", f'`format` must be {FORMAT}. Write "format": {FORMAT}.')
    language = language_name(keys.text("language") or "english")
    if not language:
        keys.problem(
            "language", f"`language` is unknown. Use none, or one of {', '.join(sorted(set(SNOWBALL.values())))}."
        )
    labels = keys.texts("labels") or []
    if len(set(map(collapse, labels))) < len(labels):
        keys.problem("labels", "`labels` has the same label twice. Keep one.")
    per_file = keys.inner(keys.mapping("files"))
    files = {name: keys.part(per_file.mapping(name), ("source", "expires")) for name in per_file.values}
    cost = keys.part(keys.mapping("cost"), CostModel.__struct_fields__)
    return Config(
        name=keys.text("name", required=True),
        description=keys.text("description"),
        prompt=keys.text("prompt"),
        answered_by=keys.text("answered_by"),
        own_checks=tuple(keys.names("own_checks")),
        names_language=bool(keys.text("language")),
        corpus=Corpus(
            [], keys.day("as_of"), keys.texts("eligible_sources"), language or "none", keys.flag("retrieval_only")
        ),
        policy=Policy(
            labels=labels,
            refusals=keys.texts("refusals", split=False) or [],
            rubrics=_rubrics(keys),
            cost=CostModel(*map(cost.number, CostModel.__struct_fields__)),
            gate=_gate(keys.part(on_gate | keys.mapping("gate"), Gate.__struct_fields__)),
            actions=tool_names(keys, "actions"),
        ),
        files={name: FilePolicy(file.text("source"), file.day("expires")) for name, file in files.items()},
    )


def _gate(keys: _Keys) -> Gate:
    default = Gate()
    rates = {name: keys.number(name) for name in ("min_pass_rate", "min_group_rate", "min_recall")}
    for name, amount in rates.items():
        if amount is not None and amount > 1:
            keys.problem(name, f"`{name}` must be from 0 to 1. Write 0.9 for 90%.")
    (rate, group_rate, recall), block_on, slowest = rates.values(), keys.texts("block_on"), keys.number("max_p95_ms")
    for name in block_on or []:
        if name not in BLOCKABLE:
            keys.problem("block_on", f"`block_on`: “{name}” is not a count. Use {', '.join(BLOCKABLE)}.")
    return Gate(
        default.min_pass_rate if rate is None else float(rate),
        default.block_on if block_on is None else tuple(block_on),
        keys.flag("cost_must_be_known"),
        keys.flag("cost_at_most_baseline"),
        keys.whole("max_broken"),
        None if slowest is None else float(slowest),
        None if group_rate is None else float(group_rate),
        keys.flag("final"),
        None if recall is None else float(recall),
    )


def _rubrics(keys: _Keys) -> dict[str, Rubric]:
    rubrics = {}
    for name, written in keys.mapping("rubrics").items():
        try:
            rubric = rubrics[name] = msgspec.convert(written, Rubric)
        except msgspec.ValidationError as error:
            keys.problem(
                name, f"rubric “{name}”: {error}. Give it `dimensions`, each with name, question, low and high."
            )
            continue
        keys.part(written, Rubric.__struct_fields__)
        names = {collapse(dimension.name) for dimension in rubric.dimensions}
        if not names or len(names) < len(rubric.dimensions):
            keys.problem(name, f"rubric “{name}” needs one dimension or more, each with its own name.")
        if not rubric.scale[0] < rubric.pass_mark <= rubric.scale[1]:
            keys.problem(name, f"rubric “{name}”: put `pass_mark` above the bottom of `scale`, and at most at its top.")
    return rubrics
