"""Files that wait in the preview. Nothing of them is stored until they can be used, and the user says so."""

from typing import NamedTuple

from app.core.workspace import Workspace
from workflow.validation.errors import Problem
from workflow.workspace.inspection import Examined
from workflow.workspace.uploads import Arrival, Destination, Upload


class Dropped(NamedTuple):
    """What came, and where it could go."""

    upload: Upload
    destinations: list[Destination]
    # Why each of the other files was left out.
    left_out: list[Problem]
    # The decisions, notes and forms in a download.
    work: dict[str, bytes]
    is_pasted: bool


class Intake(NamedTuple):
    """`dropped` is None where a table of the open suite is being read in another way."""

    dropped: Dropped | None
    destination: Destination
    arrival: Arrival
    draft: Workspace
    examined: Examined
    guesses: list[str]
