"""The person's own chat as the judge: a pack goes out by the clipboard, and its reply is pasted in."""

from app.core import events
from app.core.context import Context
from app.core.state import Notice
from app.features.grading.actions.grading import compare_answers, grade_live_run, has_graded_claims
from app.features.grading.state import COPIED, FAULT, judged_pair, packs_left
from app.features.results.live_run import GRADED
from workflow.graders.judge.asking import CACHE_PREFIX, Judge
from workflow.graders.judge.cases import possible_questions
from workflow.graders.words import with_grounded
from workflow.presentation.phrases import count
from workflow.runner.grading import Grading
from workflow.runs.run import Run
from workflow.validation.errors import InputError


async def check_claims(app: Context, action: events.CheckClaims) -> None:
    """Switching it off keeps every verdict, and those on claims come back with it."""
    state, is_on = app.state, action.value == "true"
    await app.records.remember(state.own_form("suite"), {"claims": "true" if is_on else None})
    state.messages.pop(COPIED, None)
    has_verdicts = any(name.startswith(GRADED) and has_graded_claims(saved.run) for name, saved in state.saved.items())
    state.go(grounded=is_on and has_verdicts)


async def pack_copied(app: Context, action: events.PackCopied) -> None:
    """The bridge has put the next pack on the clipboard."""
    app.state.messages[COPIED] = "Copied. Paste it into a new chat."


async def download_pack(app: Context, action: events.DownloadPack) -> None:
    """For a chat that takes a file more readily than a long message."""
    for pack in packs_left(app.state)[:1]:
        app.host.download(f"pack-{pack.requests[0].id[:4]}.txt", "text/plain", pack.text.encode())


async def paste_reply(app: Context, action: events.PasteReply) -> None:
    """Takes every verdict that can be read. A reply that has none changes nothing."""
    state, judge = app.state, Judge(replies=[("", action.value)])
    if not action.value.strip():
        return
    before = _answers_left(app)
    try:
        async with app.change("the judge's reply"):
            if pair := judged_pair(state):
                faults = (await compare_answers(app, *pair, judge)).warnings
            else:
                faults = await grade_live_run(app, Grading(judge=judge))
        taken = before - _answers_left(app)
        state.notice = Notice(f"Read {count(taken, 'verdict')}." if taken else "That reply has no new verdict.")
    except InputError as error:
        state.notice, faults = None, [str(problem) for problem in error.problems]
    state.messages[FAULT] = " ".join(faults)
    state.messages.pop(COPIED, None)
    # A new box, so that the next reply is not added to this one.
    state.pastes += 1
    app.focus = f"reply-{state.pastes}" if faults else "judge"


def _answers_left(app: Context) -> int:
    return sum(len(pack.requests) for pack in packs_left(app.state))


async def forget_verdicts(app: Context, action: events.ForgetVerdicts) -> None:
    """Takes back what graders said of this run, so that another judge can be asked."""
    state, run = app.state, app.state.unreviewed
    if run is None or state.slot:
        return
    graded = dict.fromkeys(name for name in state.saved if name.startswith(GRADED))
    names = {*_cache_keys(app, run), *_cache_keys(app, with_grounded(run))}
    async with app.change("removing the judge's verdicts"):
        await app.records.save_judgments(dict.fromkeys(names & state.judgments.keys()))
        await app.records.save(f"kept/{state.workspace.key}", graded)
    await app.records.load_saved_runs(state.workspace.key)
    state.requests += 1
    state.notice = Notice(
        "The judge's verdicts on these answers are removed, in every set that has them.", offers_undo=True
    )


def _cache_keys(app: Context, run: Run) -> list[str]:
    keys = []
    for case in run.cases:
        for attempt in case.attempts:
            questions = possible_questions(run, case, attempt, app.state.workspace.source.attachment)
            keys += [CACHE_PREFIX + question.request.id for question in questions]
    return keys
