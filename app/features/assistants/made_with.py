"""What a live assistant's answers were made with. They are stale once any of it changes."""

from app.core.code_form import code_form
from app.core.state import State
from app.core.workspace import MODEL, PYTHON, URL
from app.storage.saved_runs import SavedRun, short_hash


def answers_depend_on(state: State) -> dict[str, str]:
    """All that the answers of a function or a model depend on, their tasks aside."""
    if state.candidate == PYTHON:
        return {"the function": short_hash(code_form(state)["assistant"].strip())}
    if state.candidate == URL:
        from app.features.assistants.state import PICKED, url_form

        form = url_form(state)
        return {
            "the request": short_hash([form["address"], form["body"]]),
            "how replies are read": short_hash([form[name] for name in PICKED]),
        }
    if state.candidate != MODEL:
        return {}
    from app.features.assistants.state import assistant_form, connection_form

    connection, suite = connection_form(state), state.workspace.suite
    return {
        "the model": short_hash([connection[name].strip() for name in ("endpoint", "model", "protocol")]),
        "the prompt": short_hash([assistant_form(state), suite and suite.policy.labels]),
        "the settings": short_hash(state.route.settings),
        "the documents": state.workspace.documents_hash,
    }


def changed_since(state: State, saved: SavedRun | None) -> tuple[str, ...]:
    """What has changed about the assistant since it gave these answers."""
    made_with = saved.made_with if saved else {}
    return tuple(name for name, now in answers_depend_on(state).items() if made_with.get(name, now) != now)
