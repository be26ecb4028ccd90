"""What a person writes about a run. Notes travel beside the run, and leave its digest alone."""

from msgspec import Struct

PROMPTS = {
    "acceptable": "Which incomplete cases are acceptable, and why?",
    "review": "What extra review is needed?",
    "remarks": "Other remarks",
}


class Notes(Struct, frozen=True, omit_defaults=True):
    """A person's answers to `PROMPTS`, and their choice of blocking errors."""

    # The counts that block deployment; None leaves that to the suite's gate.
    block_on: list[str] | None = None
    acceptable: str = ""
    review: str = ""
    remarks: str = ""
