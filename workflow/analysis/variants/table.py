"""The runs of several variants, side by side."""

from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct

from workflow.analysis.compare import COUNTED_ONCE, warnings_about
from workflow.analysis.variants.measures import (
    EvidenceRead,
    costs_of,
    evidence_read,
    has_evidence,
    was_found,
    was_passed,
    words_read,
)
from workflow.analysis.variants.recommendation import Recommendation, Results, recommend
from workflow.evaluation.cost import Cost
from workflow.pipeline.settings import SEARCH_SETTINGS, Settings
from workflow.presentation.phrases import count
from workflow.runs.intervals import cluster_of
from workflow.runs.pairing import pair_cases
from workflow.runs.run import CaseResult, Latency, MeanScore, Run, Totals, encode
from workflow.validation.errors import refuse


class VariantPoint(Struct, frozen=True):
    """One variant, and how it did."""

    name: str
    params: dict[str, Any]
    # None where no setting applied.
    settings: Settings | None
    totals: Totals
    # Those of the failed that got an error in place of an answer.
    crashed: int
    # Against the first variant, by the measure of the table.
    fixed: list[str]
    broken: list[str]
    recall: float | None
    evidence: EvidenceRead | None
    words_read: float | None
    latency: Latency | None
    cost: Cost
    # In the table's `cost_measure`.
    cost_figure: float | None
    scores: list[MeanScore] = []


class Variants(Struct, frozen=True):
    """What a sweep of an assistant found, or a comparison of more than two runs."""

    points: list[VariantPoint]
    # What they are ranked by: cases passed, or cases whose evidence was read.
    measure: Literal["score", "evidence"]
    cost_measure: str | None
    recommendation: Recommendation
    # How the user's own bot did on the evidence, if its passages are at hand.
    own_bot: EvidenceRead | None
    own_bot_words: float | None
    # The cases that are held out, or whether these are they.
    held_out: int
    is_confirmation: bool
    warnings: list[str]

    def _repr_html_(self) -> str:
        from workflow.reports.notebook import draw_variants

        return draw_variants(self)


def is_about_search(runs: Sequence[Run]) -> bool:
    """Where only the built-in search is varied, how the built-in answerer does says nothing of the user's bot."""
    is_search = all(
        run.candidate.kind == "workflow" and run.params and set(run.params) <= set(SEARCH_SETTINGS) for run in runs
    )
    cases = runs[0].cases
    return is_search and any(map(has_evidence, cases)) and not any(case.expected.answers for case in cases)


def shared_cases(runs: Sequence[Run]) -> list[list[CaseResult]]:
    """For each run, the cases that all of them have, in the first run's order."""
    partners = [{old.id: new for old, new in pair_cases(runs[0], run).pairs} for run in runs[1:]]
    shared = [case for case in runs[0].cases if all(case.id in found for found in partners)]
    return [shared, *([found[case.id] for case in shared] for found in partners)]


def tabulate(runs: Sequence[Run], names: Sequence[str] = (), own_bot: Run | None = None) -> Variants:
    """The first run is the baseline."""
    by_evidence, rows = is_about_search(runs), shared_cases(runs)
    if by_evidence:
        rows = [[case for case, first in zip(row, rows[0], strict=True) if has_evidence(first)] for row in rows]
    if not rows[0]:
        raise refuse("", "No question is in all of these runs. Use runs of one suite.")
    results = [list(map(was_found if by_evidence else was_passed, row)) for row in rows]
    words = list(map(words_read, runs))
    costs, points = costs_of(runs, words), []
    for position, run in enumerate(runs):
        changes = list(zip(rows[0], results[0], results[position], strict=True))
        points.append(
            VariantPoint(
                name=names[position] if names else run.title,
                params=run.params,
                settings=run.settings if run.has_stages else None,
                totals=run.totals,
                crashed=sum(case.has_crashed for case in run.cases),
                fixed=[case.id for case, before, now in changes if now and not before],
                broken=[case.id for case, before, now in changes if before and not now],
                recall=run.retrieval.recall if run.retrieval else None,
                evidence=evidence_read(run),
                words_read=words[position],
                latency=run.latency,
                cost=run.cost,
                cost_figure=costs.values[position] if costs else None,
                scores=run.scores,
            )
        )
    return Variants(
        points=points,
        measure="evidence" if by_evidence else "score",
        cost_measure=costs.label if costs else None,
        recommendation=recommend(Results(results, list(map(cluster_of, rows[0]))), costs.values if costs else None),
        own_bot=evidence_read(own_bot) if own_bot else None,
        own_bot_words=words_read(own_bot) if own_bot else None,
        is_confirmation=runs[0].suite.split == "test",
        held_out=runs[0].suite.not_scored if runs[0].suite.split == "dev" else 0,
        warnings=_warnings(runs, rows, by_evidence),
    )


def _warnings(runs: Sequence[Run], rows: list[list[CaseResult]], by_evidence: bool) -> list[str]:
    if by_evidence:
        if any(run.settings.chunk_size for run in runs) and not all(case.expected.source_quotes for case in rows[0]):
            return ["With `sources`, any chunk of a source counts as read. `source_quotes` compares sizes more fairly."]
        return []
    warnings = [why for run in runs for why in run.holds.values()]
    warnings += [
        told for told in warnings_about(runs, is_a_grid=all(run.params for run in runs)) if told != COUNTED_ONCE
    ]
    if provisional := sum(run.totals.provisional for run in runs):
        warnings.append(
            f"{count(provisional, 'verdict is', 'verdicts are')} provisional: a quick reading of the words."
        )
    if unread := ", ".join(f"`{name}`" for name in runs[0].params if _changed_nothing(name, runs, rows)):
        warnings.append(
            f"{unread} changed no answer and no passage. Check that your assistant reads `params` by that name."
        )
    return list(dict.fromkeys(warnings))


def _changed_nothing(name: str, runs: Sequence[Run], rows: list[list[CaseResult]]) -> bool:
    """Whether it was varied, and variants that differ in it alone did the very same."""
    by_the_others: dict[bytes, list[object]] = {}
    for run, row in zip(runs, rows, strict=True):
        others = encode({key: value for key, value in run.params.items() if key != name})
        by_the_others.setdefault(others, []).append([(case.answers, case.trace.retrieve) for case in row])
    is_varied = not runs[0].has_stages and any(run.params.get(name) != runs[0].params[name] for run in runs)
    groups = [group for group in by_the_others.values() if len(group) > 1]
    has_answers = not all(case.has_crashed for row in rows for case in row)
    return is_varied and has_answers and bool(groups) and all(did == group[0] for group in groups for did in group)
