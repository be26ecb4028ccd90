"""Everything that a person can ask of the page, each as a typed record.

A view puts the record on a control, and the bridge sends it back with the control's `name` and `value`, its form's
`fields` and any `files`. A tag names the handler, as `group.function`.
Tags are stored with unsent typing, so they never change.
"""

from collections.abc import Awaitable, Callable
from importlib import import_module
from typing import Any, Literal

import msgspec
from msgspec import Struct

from app.host import OfferedFile

_HANDLER_MODULES = {
    **dict.fromkeys(("navigation", "running", "undoing", "forms"), "app.shell.navigation"),
    **{
        name: f"app.features.{name}.actions"
        for name in ("decide", "editor", "generate", "history", "practice", "review", "shelf", "variants")
    },
    **{name: f"app.features.assistants.actions.{name}" for name in ("code", "model", "url")},
    "diagnosis": "app.features.diagnose.actions",
    "intake": "app.features.upload.actions",
    "judge": "app.features.grading.actions.judge",
    "local_model": "app.features.grading.actions.local_model",
    "suites": "app.features.suite.actions",
}

FormKind = Literal["case", "document", "file", "suite"]


class Action(Struct, frozen=True, omit_defaults=True, tag_field="type"):
    """What each does is said by its handler."""

    @property
    def json(self) -> str:
        return msgspec.json.encode(self).decode()


class Start(Action, frozen=True, tag="navigation.start"):
    url: str
    restarts: int


class Restore(Action, frozen=True, tag="navigation.restore"):
    url: str


class Go(Action, frozen=True, tag="navigation.go"):
    # A query string, of the fields of the route that change.
    changes: str


class Choose(Action, frozen=True, tag="navigation.choose"):
    name: str = ""
    value: str = ""


class ChangeSetting(Action, frozen=True, tag="navigation.change_setting"):
    name: str = ""
    value: str = ""
    fields: dict[str, str] = {}


class Dismiss(Action, frozen=True, tag="navigation.dismiss"): ...


class CatchUp(Action, frozen=True, tag="navigation.catch_up"): ...


class Undo(Action, frozen=True, tag="undoing.undo"): ...


class Redo(Action, frozen=True, tag="undoing.redo"): ...


class RunAgain(Action, frozen=True, tag="running.run_again"): ...


class ScoreHeldOut(Action, frozen=True, tag="running.score_held_out"): ...


class Cancel(Action, frozen=True, tag="running.cancel"): ...


class Freeze(Action, frozen=True, tag="shelf.freeze"): ...


class RenameRun(Action, frozen=True, tag="shelf.rename"):
    key: str
    value: str = ""


class RemoveRun(Action, frozen=True, tag="shelf.remove"):
    key: str


class ExportRuns(Action, frozen=True, tag="shelf.export"): ...


class SaveDamaged(Action, frozen=True, tag="shelf.save_damaged"):
    key: str


class ImportRuns(Action, frozen=True, tag="shelf.import_files"):
    files: list[OfferedFile] = []


class ChangedElsewhere(Action, frozen=True, tag="shelf.changed_elsewhere"):
    kinds: list[str]


class ToggleCompared(Action, frozen=True, tag="shelf.toggle_compared"):
    key: str
    value: str = ""


class CloseHistory(Action, frozen=True, tag="history.close"): ...


class ReceiveFiles(Action, frozen=True, tag="intake.receive"):
    as_documents: bool = False
    files: list[OfferedFile] = []


class Paste(Action, frozen=True, tag="intake.paste"):
    fields: dict[str, str] = {}


class ReadAgain(Action, frozen=True, tag="intake.read_again"):
    file: str


class ChooseDestination(Action, frozen=True, tag="intake.choose_destination"):
    value: Literal["new", "answers", "update", "questions", "join"] = "new"


class MapColumn(Action, frozen=True, tag="intake.map_column"):
    file: str
    column: str
    value: str = ""


class ChooseSheet(Action, frozen=True, tag="intake.choose_sheet"):
    file: str
    value: str = ""


class SetRole(Action, frozen=True, tag="intake.set_role"):
    file: str
    value: Literal["questions", "answers", "documents", "prices"] = "answers"


class AcceptFiles(Action, frozen=True, tag="intake.accept"): ...


class DiscardFiles(Action, frozen=True, tag="intake.discard"): ...


class RemoveFile(Action, frozen=True, tag="suites.remove_file"):
    file: str


class StartEmpty(Action, frozen=True, tag="suites.start_empty"): ...


class CopySuite(Action, frozen=True, tag="suites.copy"): ...


class RemoveSuite(Action, frozen=True, tag="suites.remove"): ...


class DownloadSuite(Action, frozen=True, tag="suites.download"): ...


class ChangeWishes(Action, frozen=True, tag="generate.change_form"):
    form: str
    name: str = ""
    value: str = ""


class WritingPackCopied(Action, frozen=True, tag="generate.pack_copied"): ...


class DownloadWritingPack(Action, frozen=True, tag="generate.download_pack"): ...


class PasteCases(Action, frozen=True, tag="generate.paste_reply"):
    value: str = ""


class WriteWithModel(Action, frozen=True, tag="generate.ask_endpoint"): ...


class UseFaq(Action, frozen=True, tag="generate.use_faq"): ...


class DownloadWorksheet(Action, frozen=True, tag="generate.download_worksheet"): ...


class CheckCase(Action, frozen=True, tag="generate.decide"):
    case: str
    keeps: bool


class OpenForm(Action, frozen=True, tag="editor.open_form"):
    kind: FormKind
    # A row's position or a file's name. Empty for a new row.
    target: str = ""


class CloseForm(Action, frozen=True, tag="editor.close"): ...


class ChangeForm(Action, frozen=True, tag="editor.change"):
    # All that says where it was typed, since it may be sent again after a restart.
    suite: str
    candidate: str
    form: str
    name: str = ""
    value: str = ""


class RemoveRow(Action, frozen=True, tag="editor.remove"): ...


class AddMustNotSay(Action, frozen=True, tag="editor.add_must_not_say"):
    position: int
    term: str


class LoadCode(Action, frozen=True, tag="code.load_file"):
    box: Literal["assistant", "checks"]
    files: list[OfferedFile] = []


class RunFunction(Action, frozen=True, tag="code.run_function"): ...


class UseChecks(Action, frozen=True, tag="code.use_checks"):
    is_on: bool


class RunStoredChecks(Action, frozen=True, tag="code.run_stored_checks"): ...


class WriteNotes(Action, frozen=True, tag="decide.write_notes"):
    # Whose notes the form showed.
    keys: list[str]
    name: str = ""
    fields: dict[str, str] = {}


class DownloadRun(Action, frozen=True, tag="decide.download"):
    form: str


class Explain(Action, frozen=True, tag="diagnosis.explain"):
    # Empty for every failed case.
    case: str = ""


class RunSweep(Action, frozen=True, tag="diagnosis.sweep"): ...


class TryVariants(Action, frozen=True, tag="variants.sweep"): ...


class ConfirmVariant(Action, frozen=True, tag="variants.confirm"): ...


class DownloadVariants(Action, frozen=True, tag="variants.download"): ...


class RunAudit(Action, frozen=True, tag="diagnosis.audit"): ...


class Remember(Action, frozen=True, tag="forms.remember"):
    form: str
    name: str = ""
    value: str = ""
    fields: dict[str, str] = {}


class SetKey(Action, frozen=True, tag="model.set_key"):
    value: str = ""


class ChangeConnection(Action, frozen=True, tag="model.change_connection"):
    fields: dict[str, str] = {}


class TryConnection(Action, frozen=True, tag="model.try_connection"): ...


class AskModel(Action, frozen=True, tag="model.ask"): ...


class Judge(Action, frozen=True, tag="model.judge"): ...


class JudgePair(Action, frozen=True, tag="model.judge_pair"):
    first: str
    second: str


class ForgetReplies(Action, frozen=True, tag="model.forget_replies"): ...


class GradeByMeaning(Action, frozen=True, tag="local_model.grade"): ...


class CheckClaims(Action, frozen=True, tag="judge.check_claims"):
    value: str = ""


class PackCopied(Action, frozen=True, tag="judge.pack_copied"): ...


class DownloadPack(Action, frozen=True, tag="judge.download_pack"): ...


class PasteReply(Action, frozen=True, tag="judge.paste_reply"):
    value: str = ""


class ForgetVerdicts(Action, frozen=True, tag="judge.forget_verdicts"): ...


class LoadModel(Action, frozen=True, tag="local_model.load"): ...


class AllowSearchModel(Action, frozen=True, tag="local_model.allow_search_model"): ...


class ModelFilesChosen(Action, frozen=True, tag="local_model.files_chosen"):
    # Why the files of a `data-model-files` input could not be taken. Empty if they were.
    fault: str = ""


class ForgetModel(Action, frozen=True, tag="local_model.forget"): ...


class CheckStep(Action, frozen=True, tag="practice.check"): ...


class JumpToStep(Action, frozen=True, tag="practice.jump"):
    step: int


class ResetStep(Action, frozen=True, tag="practice.reset"):
    keeps_work: bool = False


class MoveInQueue(Action, frozen=True, tag="review.move"):
    by: int


class DecideAnswer(Action, frozen=True, tag="review.decide"):
    verdict: Literal["pass", "fail", "clear"]
    # Empty for the answer as a whole.
    check: str = ""
    fields: dict[str, str] = {}


class WriteReviewNote(Action, frozen=True, tag="review.write_note"):
    scope: str
    # The answer's key. The control is named `note` or `tag`.
    key: str
    name: str = "note"
    value: str = ""


class MakeCase(Action, frozen=True, tag="review.make_case"):
    case: str


class TypeAddress(Action, frozen=True, tag="url.type_address"):
    value: str = ""


class SetHeaders(Action, frozen=True, tag="url.set_headers"):
    is_forgetting: bool = False
    value: str = ""


class TryUrl(Action, frozen=True, tag="url.try_once"): ...


class AskUrl(Action, frozen=True, tag="url.ask"):
    resumes: bool = False


ACTIONS = {str(kind.__struct_config__.tag): kind for kind in Action.__subclasses__()}


def read_action(sent: dict[str, Any]) -> Action:
    """The action that the bridge sent."""
    return msgspec.convert(sent, ACTIONS[sent["type"]])


def handler_of(kind: type[Action]) -> Callable[[Any, Any], Awaitable[None]]:
    """An `async def name(app, action)`, whose module loads when it is first used."""
    group, _, name = str(kind.__struct_config__.tag).partition(".")
    handler: Callable[[Any, Any], Awaitable[None]] = getattr(import_module(_HANDLER_MODULES[group]), name)
    return handler
