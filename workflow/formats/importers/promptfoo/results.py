"""What `promptfoo eval -o` writes: recorded outputs, with their assertions. promptfoo's own verdicts are not used."""

from collections import defaultdict
from decimal import Decimal
from typing import Any

from workflow.formats.importers.promptfoo.tests import row_of
from workflow.formats.importers.rows import given, one_for_each
from workflow.formats.tables.links import Origin
from workflow.formats.tables.paths import at
from workflow.formats.tables.table import Row, Table

_FAILED_CALL = 2


def recognises(table: Table) -> bool:
    """Whether it holds results, as one JSON object or one on each line."""
    first = _listed(table)[0] if _listed(table) else next((cells for _, cells in table.rows), None)
    if not isinstance(first, dict):
        return False
    return isinstance(first.get("testCase"), dict) or {"vars", "gradingResult"} <= first.keys()


def _listed(table: Table) -> list[Any]:
    if not table.is_one_object:
        return []
    results = at(table.rows[0][1], "results.results") or table.rows[0][1].get("results")
    return results if isinstance(results, list) else []


def convert(table: Table, origin: Origin) -> list[Table]:
    """A table for each pair of a provider and a prompt."""
    results = origin.rows("results", _listed(table)) or list(table.rows)
    results.sort(key=lambda row: (row[1].get("promptIdx") or 0, row[1].get("testIdx") or 0))
    prompts = list(dict.fromkeys(_prompt(result) for _, result in results))
    columns: dict[tuple[str, str, Any], list[Row]] = defaultdict(list)
    for line, result in results:
        columns[_provider(result), _prompt(result), result.get("promptIdx")].append((line, _row(result)))
    groups: dict[str, list[Row]] = {}
    for (provider, prompt, _), rows in columns.items():
        name = f"{provider} prompt {prompts.index(prompt) + 1}".strip() if len(prompts) > 1 else provider
        groups[f"{name} ({len(groups) + 1})" if name in groups or not name else name] = rows
    return one_for_each(table, groups)


def _provider(result: dict[str, Any]) -> str:
    return str(at(result, "provider.label") or at(result, "provider.id") or result.get("provider") or "")


def _prompt(result: dict[str, Any]) -> str:
    return str(at(result, "prompt.label") or result.get("promptId") or "")


def _row(result: dict[str, Any]) -> dict[str, Any]:
    test = dict(result.get("testCase") or {})
    variables = test.get("vars") or result.get("vars") or {}
    test["vars"] = {name: value for name, value in variables.items() if not name.startswith(("__", "_conversation"))}
    if not test.get("assert"):  # Older versions keep the assertions only beside their verdicts.
        test["assert"] = [part.get("assertion") for part in at(result, "gradingResult.componentResults") or []]
    prompt = at(result, "prompt.label") if test["vars"] else at(result, "prompt.raw")
    answer, cost = at(result, "response.output"), result.get("cost")
    # `error` also holds the reason of a failed assertion.
    has_failed = result.get("failureReason") == _FAILED_CALL or answer is None
    is_cached = at(result, "response.cached")
    return (
        row_of(test, [prompt] if prompt else [])
        | {"answer": answer}
        | given(
            error=at(result, "response.error") or (result.get("error") if has_failed else None),
            model=_provider(result) or None,
            latency_ms=None if is_cached else result.get("latencyMs"),
            cost_cents=Decimal(cost) * 100 if cost and not is_cached else None,
            tokens_in=at(result, "response.tokenUsage.prompt"),
            tokens_out=at(result, "response.tokenUsage.completion"),
        )
    )
