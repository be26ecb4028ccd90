"""The form for an assistant at a URL: where it is, one question to try it, and the parts of its reply."""

from app.core import events
from app.core.state import State
from app.features.assistants.state import (
    PICKED,
    URL_OPTIONS,
    header_lines,
    holds_a_secret,
    paths_of,
    url_form,
    was_stopped,
)
from app.ui.widgets import button, callout, card, field, folded, muted, option_field, prose, row, select, text_field
from workflow.candidates.remote.replies import NoAnswer, paths_in, read_reply
from workflow.candidates.remote.template import DEFAULT
from workflow.formats.columns.cells import json_or_text
from workflow.formats.messages.events import StreamFailed
from workflow.presentation.markup import Html, h, join
from workflow.presentation.phrases import count, shorten
from workflow.trace.calls import calls_in

_BODY_HINT = "{{question}}, {{history}}, {{messages}}, {{session}} and {{inputs.NAME}} go in as JSON values."
_SECRET_WARNING = (
    "This looks like a key. The URL and the body are stored in this browser, and headers are not. "
    "Move the key to Headers if your server takes it there."
)


def assistant_card(state: State) -> Html:
    form, remembers = url_form(state), events.Remember(state.own_form("url")).json
    # New ids after a paste, so that the boxes give up the command that was typed into them.
    address = text_field(
        f"address-{state.pastes}",
        "URL, or a curl command",
        form["address"],
        rows=1,
        data_input=events.TypeAddress().json,
        data_secret="painted",
        spellcheck="false",
    )
    names = list(dict.fromkeys(line.partition(":")[0].strip().title() for line in header_lines(state) if ":" in line))
    held = f"Held: {', '.join(names)}. " if names else ""
    hint = f"{held}One NAME: VALUE on each line. They stay in this tab's memory, and go to this server alone."
    headers = text_field(
        f"headers-{state.pastes}", "Headers", "", hint, rows=1, data_input=events.SetHeaders().json, data_secret=True
    )
    body = text_field(
        "body", "Body", form["body"], _BODY_HINT, rows=2, cls="code", placeholder=DEFAULT, data_input=remembers
    )
    call_options = h(
        "div",
        row(option_field(option, form[option.name], prefix="url-") for option in URL_OPTIONS),
        data_input=remembers,
    )
    is_off = not form["address"] or bool(state.progress)
    is_stopped = was_stopped(state) and not state.progress
    return card(
        "Your assistant at a URL",
        muted("Each question is a POST, sent once you press a button. It may be acted on, so use a test system."),
        address,
        holds_a_secret(form["address"], form["body"]) and callout(_SECRET_WARNING),
        body,
        headers,
        folded("More options", call_options),
        "url" in state.messages and h("div", callout(prose(state.messages["url"]), level="fault"), role="alert"),
        _reply(state),
        is_stopped
        and muted("The last run was stopped. Resume keeps its replies, so start again if the bot has changed."),
        row(
            button("Send one question", events.TryUrl(), id="try-url", disabled=is_off),
            button("Start again" if is_stopped else "Ask every case", events.AskUrl(), cls="primary", disabled=is_off),
            is_stopped and button("Resume", events.AskUrl(resumes=True), disabled=is_off),
            bool(names) and button("Forget the headers", events.SetHeaders(is_forgetting=True)),
        ),
        id="assistant",
    )


def _reply(state: State) -> Html | None:
    form = url_form(state)
    offered = paths_in(state.reply[1]) if state.reply else {}
    pickers = []
    for name, label in PICKED.items():
        fitting = {
            path: found
            for path, found in offered.items()
            if (name == "answer" and isinstance(found, str)) or (name != "answer" and isinstance(found, list))
        }
        options = {"": "Its usual place, if any"} | {
            path: f"{path}: {shorten(json_or_text(found), 50)}" for path, found in fitting.items()
        }
        options.setdefault(form[name], form[name])
        if len(options) > 1:
            control = select(
                options,
                form[name],
                id=f"pick-{name}",
                name=name,
                data_input=events.Remember(state.own_form("url")).json,
            )
            pickers.append(field(f"pick-{name}", label, control))
    if not state.reply:
        return h("div", pickers, cls="fields")
    task, received = state.reply
    try:
        trace = read_reply(received, paths_of(state), task, [], form["end_mark"] in ("1", "true")).trace
        passages, calls = trace.retrieve.hits if trace.retrieve else [], calls_in(trace) or []
        found = muted(f"With {count(len(passages), 'passage')} and {count(len(calls), 'tool call')}.")
        read = join(h("blockquote", shorten(trace.answer.text or trace.answer.error or "", 600), id="tried"), found)
    except (NoAnswer, StreamFailed) as fault:
        read = callout(
            "Pick the answer above." if offered and isinstance(fault, NoAnswer) else prose(f"No answer: {fault}.")
        )
    raw = h("details", h("summary", f"The reply to “{shorten(task.question)}”"), h("pre", received.text[:5000]))
    return join(raw, h("div", pickers, cls="fields"), read)
