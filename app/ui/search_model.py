"""What a person is told of the search model, before it is downloaded."""

from app.core import events
from app.ui.widgets import button
from workflow.models.local.embedding import EMBEDDING, LIMITS
from workflow.presentation.markup import Html

ABOUT = (
    "The retrievers dense and hybrid search by meaning, with a model that runs in this browser "
    f"({EMBEDDING.megabytes} MB, downloaded once). {LIMITS}"
)


def download_button() -> Html:
    return button(f"Download it ({EMBEDDING.megabytes} MB)", events.AllowSearchModel(), cls="primary")
