"""The guided path, as a panel above whichever view is open."""

from app.core import events
from app.core.state import State
from app.features.assistants.views.code import code_box
from app.features.practice.state.steps import STEPS, Ask, answers_to, position
from app.ui.widgets import button, field, prose, row, select, text_field
from workflow.presentation.markup import Html, h


def panel(state: State) -> Html:
    number = position(state)
    message = h("p", prose(state.messages.get("practice", "")), role="status", id="practice-message")
    if number == len(STEPS):
        body = [h("h2", "Practice complete"), message, h("p", button("Start again", events.JumpToStep(0)))]
    else:
        step, answers = STEPS[number], answers_to(state, STEPS[number])
        buttons = row(
            h("button", "Check", cls="primary"),
            button("Reset this step", events.ResetStep()),
            number > 0 and button("Back", events.JumpToStep(number - 1)),
            button("Skip", events.JumpToStep(number + 1)),
        )
        controls = [_control(ask, answers[ask.name]) for ask in step.asks]
        form = h(
            "form",
            controls,
            buttons,
            data_input=events.Remember("practice").json,
            data_submit=events.CheckStep().json,
            cls="row ends",
        )
        body = [message, h("h2", f"Step {number + 1} of {len(STEPS)}: {step.title}"), h("p", step.text), form]
    return h("section", body, cls="card stack tight practice", id="practice-step", tabindex="-1")


def _control(ask: Ask, answer: str) -> Html:
    name = f"practice-{ask.name}"
    if ask.options:
        return field(name, ask.label, select({"": "Choose…"} | ask.options, answer, id=name, name=ask.name))
    return (
        code_box(name, ask.label, answer, ask.name) if ask.code else text_field(name, ask.label, answer, key=ask.name)
    )
