"""Other tools' files. A new tool is a module here and a line in `_TOOLS`.

A module has `recognises(table)`, and `convert(table, origin)`, which gives ordinary tables in our field names. It gives
several, each with a name, where the file holds the answers of several assistants.
"""

from importlib import import_module
from itertools import chain

from workflow.formats.columns.fields import ANSWER_FIELDS, CHAT_NAMES
from workflow.formats.tables.links import Origin
from workflow.formats.tables.table import Table
from workflow.validation.errors import InputError, refuse

# A module is loaded only for a table with a column whose name starts with one of its signs. The first that fits wins.
_TOOLS = (
    ("traces.rows", "OpenTelemetry", ("resourceSpans", "resource_spans", "batches", "span_data", "parent_id")),
    ("adk", "ADK", ("eval_cases", "evalCases", "expected_tool_use", "initial_session")),
    ("vertex", "Vertex", ("reference_trajectory", "predicted_trajectory")),
    ("mlflow", "MLflow", ("expectations",)),
    ("langfuse", "Langfuse", ("datasetName", "datasetId", "dataset_name")),
    ("message_log", "a chat service", ("role", "Role", "speaker", "Speaker", "sender", "Sender")),
    ("promptfoo.results", "promptfoo", ("results", "testCase")),
    ("promptfoo.config", "promptfoo", ("tests", "scenarios", "assert", "vars")),
    ("promptfoo.csv_thresholds", "promptfoo", ("__config:",)),
    ("deepeval", "DeepEval", ("testRunData", "testCases", "conversationalTestCases", "source_file", "turns")),
    ("turns", "Stagecheck", ("turns",)),
    ("ragas", "Ragas", ("user_input", "reference_tool_calls")),
    ("inspect_ai", "Inspect", ("samples", "choices")),
    ("bedrock", "Bedrock", ("conversationTurns", "modelResponses", "inputRecord")),
    ("langsmith", "LangSmith", ("outputs", "reference_outputs", "output_")),
    ("openai_evals", "OpenAI evals", ("item", "sample_id", "datasource_item")),
)
_OWN_STRUCTURES = frozenset(
    "asks documents records products faults allowed_actions answers sources allowed_effects facts instructs".split()
)


def converted(table: Table, origin: Origin) -> list[Table]:
    """The tables in a file that one of the tools wrote, or that holds chats. Empty for any other."""
    for name, title, signs in _TOOLS:
        has_sign = any(column.startswith(signs) for column in table.header)
        if has_sign and (tables := _converted_by(name, title, table, origin)):
            return tables
    if any(name.lower() in CHAT_NAMES for name in table.header) or (table.is_json and _may_hold_messages(table)):
        return _converted_by("chats", "a chat service", table, origin)
    return []


def _may_hold_messages(table: Table) -> bool:
    if {list, dict}.isdisjoint(map(type, chain.from_iterable([cells.values() for _, cells in table.rows]))):
        return False
    # The name comes last, as reading an unknown one by its words compiles many patterns, and slows the page's start.
    for name in set(table.header) - _OWN_STRUCTURES:
        is_nested = any(type(cells.get(name)) in (list, dict) for _, cells in table.rows)
        if is_nested and ANSWER_FIELDS.named(name) in ("question", "answer"):
            return True
    return False


def _converted_by(name: str, title: str, table: Table, origin: Origin) -> list[Table]:
    tool = import_module(f"{__name__}.{name}")
    try:
        tables: list[Table] = tool.convert(table, origin) if tool.recognises(table) else []
    except InputError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError, ArithmeticError):
        message = f"it looks like a file of {title}, but is not laid out as one. Export it again, or save it as CSV."
        raise refuse(table.file, message) from None
    return tables
