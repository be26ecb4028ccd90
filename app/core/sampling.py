"""The page's random sample. It grows in whole blocks, so that stopping at a good moment cannot flatter."""

from workflow.runs.review import Review, apply_reviews
from workflow.runs.run import Run
from workflow.runs.sampling import drawn, is_decided, with_estimate

BLOCK = 20


def reviewed(run: Run, reviews: dict[str, list[Review]]) -> Run:
    """The run with the decisions, and with an estimate from every block of the sample that is decided."""
    revised = apply_reviews(run, reviews)
    if revised is run or (len(reviews) < BLOCK and len(run.cases) > 2 * BLOCK):
        return revised
    order = drawn(revised, len(revised.cases))
    done = next((position for position, case in enumerate(order) if not is_decided(case)), len(order))
    size = done if done == len(order) else done - done % BLOCK
    return with_estimate(revised, order[:size]) if size else revised


def sample_size(run: Run) -> int:
    """The blocks that are decided, and the next one."""
    return BLOCK + (run.estimate.reviewed if run.estimate else 0)


def skipped_in_sample(run: Run) -> list[str]:
    """The few undecided cases that keep a block from counting. An edit can draw one into a block that was done."""
    block = drawn(run, sample_size(run))[run.estimate.reviewed if run.estimate else 0 :]
    undecided = [case.id for case in block if not is_decided(case)]
    return undecided if 2 * len(undecided) < len(block) else []
