"""Asking a judge: copy a pack, and paste the reply. The local model and an endpoint are offered under that."""

from app.core import events
from app.core.state import State
from app.features.grading.state import COPIED, FAULT, checks_claims, judged_pair, open_requests, packs_left
from app.ui.widgets import button, checkbox, link, muted, row, text_field, view_link
from workflow.graders.grader import is_for_the_local_model
from workflow.graders.judge.asking import NEEDS_ENDPOINT
from workflow.graders.judge.packs import make_packs
from workflow.graders.judge.routes import EndpointRoute
from workflow.models.local.model import DOWNLOAD_MB
from workflow.presentation.markup import Child, Html, h, join
from workflow.presentation.phrases import call_plan, count
from workflow.runs.run import Run


def judge_panel(state: State, run: Run) -> Html:
    """Under the score of the live run."""
    is_judged = any(verdict.judge for case in run.cases for verdict in case.checks)
    others = [_local_offer(state, run), endpoint_offer(state)]
    if packs_left(state) and not others[1]:
        others.append(view_link(state.route, "Connect a model's endpoint", "model"))
    if is_judged:
        others.append(button("Remove the judge's verdicts", events.ForgetVerdicts(), cls="small"))
    return _panel(state, "Ask your own chat to judge", _claims(state, run), others)


def pair_panel(state: State, keys: tuple[str, str]) -> Html:
    """In Compare. Each pair of answers is judged twice, once in either order."""
    offer = endpoint_offer(state, events.JudgePair(*keys))
    return _panel(state, "Ask your own chat which answers are better", None, [offer])


def _panel(state: State, title: str, option: Child, others: list[Html | None]) -> Html:
    close = link(state.route, "Close", {"judge": ""}, cls="button small")
    return h(
        "section",
        h("div", h("h3", title, cls="grow"), close, cls="row"),
        option,
        _copy_and_paste(state),
        any(others) and h("div", others, cls="row others"),
        cls="judge stack",
        id="judge",
        tabindex="-1",
        aria_label="Judge",
    )


def _claims(state: State, run: Run) -> Html | None:
    if state.workspace.is_log or not (run.meaning and run.meaning.supported is not None):
        return None
    hint = "An answer then passes only if its passages support it, so the score can fall. It takes more packs."
    action = events.CheckClaims().json
    return checkbox("claims", "Also check for made-up claims", checks_claims(state), hint, data_input=action)


def _copy_and_paste(state: State) -> Html:
    packs = packs_left(state)
    if not packs:
        unseen = len(open_requests(state))
        done = "Every pair is judged." if judged_pair(state) else "Nothing is left to judge."
        return h("p", NEEDS_ENDPOINT.format(count(unseen, "answer")) if unseen else done, id="packs-left")
    answers = sum(len(pack.requests) for pack in packs)
    copy = button("Copy for your chat", events.PackCopied(), cls="primary", data_copy="pack")
    return join(
        h("p", f"{count(len(packs), 'pack')} left, with {count(answers, 'answer')}.", id="packs-left"),
        muted("A pack is a prompt for any chat, such as ChatGPT. It holds your data, and goes where you paste it."),
        row(
            copy,
            button("Download it", events.DownloadPack()),
            h("span", state.messages.get(COPIED, ""), role="status"),
        ),
        h("details", h("summary", "Read the pack"), h("pre", packs[0].text, id="pack", tabindex="0")),
        text_field(
            f"reply-{state.pastes}",
            "Paste the chat's reply here",
            "",
            error=state.messages.get(FAULT, ""),
            key="reply",
            rows=2,
            data_input=events.PasteReply().json,
        ),
    )


def _local_offer(state: State, run: Run) -> Html | None:
    if not is_for_the_local_model(run, checks_claims(state)):
        return None
    download = "" if state.has_model else f" Downloads {DOWNLOAD_MB} MB once."
    start = button("Use the local model", events.GradeByMeaning(), cls="small", disabled=bool(state.progress))
    return row(start, h("span", f"Sends nothing, but errs more.{download}", cls="muted"))


def endpoint_offer(state: State, action: events.Action | None = None) -> Html | None:
    """Nothing unless a model is connected, and there is something for it to judge."""
    endpoint, *names = (state.typed.get(f"connection/{name}", "").strip() for name in ("endpoint", "judge", "model"))
    name = next(filter(None, names), "")
    if not (endpoint and name and (calls := len(make_packs(open_requests(state), EndpointRoute.pack_size)))):
        return None
    start = button(f"Judge with {name}", action or events.Judge(), cls="small", disabled=bool(state.progress))
    return row(start, h("span", call_plan(calls, calls, endpoint), cls="muted"))
