"""One case, in the data sets of other evaluation tools."""

# requires: google-adk langfuse langsmith mlflow-skinny pandas azure-ai-evaluation google-cloud-aiplatform
import json
import os
import uuid
from datetime import UTC, datetime

import pandas
import scenes
from azure.ai.evaluation._converters import _models as azure
from google.adk.evaluation.eval_case import EvalCase, IntermediateData, Invocation, InvocationEvent, InvocationEvents
from google.adk.evaluation.eval_set import EvalSet
from google.adk.evaluation.local_eval_sets_manager import convert_eval_set_to_pydantic_schema
from google.genai import types
from langfuse.api import DatasetItem, PaginatedDatasetItems
from langsmith.schemas import Example
from scenes import ANSWER, QUESTION
from vertexai.preview.evaluation.constants import Dataset as Vertex

MADE = (
    "run; but adk_test and adk_old_evalset are written from google/adk/evaluation/local_eval_sets_manager.py, "
    "vertex* from vertexai/preview/evaluation/{constants,metrics/_instance_evaluation}.py, and langfuse_csv* from "
    "langfuse/langfuse: worker/src/features/database-read-stream/getDatabaseReadStream.ts (fa2219c) and "
    "packages/shared/src/server/utils/transforms/transformStreamToCsv.ts (c2d9e87)"
)
NOW, ARGUMENTS = datetime(2026, 1, 1, tzinfo=UTC), {"order": 7}
TRAJECTORY = [{"tool_name": "refund", "tool_input": ARGUMENTS}]


def lines(frame):
    return frame.to_json(orient="records", lines=True)


def adk():
    call = types.FunctionCall(id="call_refund", name="refund", args=ARGUMENTS)
    result = types.FunctionResponse(id=call.id, name=call.name, response={"result": scenes.RESULTS["refund"]})
    contents = [
        types.ModelContent(types.Part(function_call=call)),
        types.UserContent(types.Part(function_response=result)),
    ]
    events = [InvocationEvent(author="support", content=content) for content in contents]
    shapes = {"uses": IntermediateData(tool_uses=[call]), "events": InvocationEvents(invocation_events=events)}
    for shape, data in shapes.items():
        turn = Invocation(
            invocation_id="invocation-1",
            user_content=types.Content(role="user", parts=[types.Part(text=QUESTION)]),
            final_response=types.Content(role="model", parts=[types.Part(text=ANSWER)]),
            intermediate_data=data,
        )
        case = EvalCase(eval_id="refund", conversation=[turn], session_input={"app_name": "support", "user_id": "user"})
        made = EvalSet(eval_set_id="support", name="support", eval_cases=[case])
        yield f"adk_{shape}", "support.evalset.json", made.model_dump_json(indent=2, exclude_none=True)
        camel = made.model_dump_json(indent=2, exclude_none=True, by_alias=True)
        yield f"adk_{shape}_camel", "support.evalset.json", camel
        yield f"adk_{shape}_nulls", "support.evalset.json", made.model_dump_json(indent=2)
    turn = {"query": QUESTION, "expected_tool_use": TRAJECTORY, "expected_intermediate_agent_responses": []}
    turns = [turn | {"reference": ANSWER}]
    old = [
        {"name": "refund", "data": turns, "initial_session": {"state": {}, "app_name": "support", "user_id": "user"}}
    ]
    assert convert_eval_set_to_pydantic_schema("support", old).eval_cases[0].conversation[0].intermediate_data.tool_uses
    yield "adk_test", "support.test.json", json.dumps(turns, indent=2)
    yield "adk_old_evalset", "support.evalset.json", json.dumps(old, indent=2)


def langfuse():
    def cell(value):
        text = value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
        return '"' + text.replace('"', '""') + '"'

    for suffix, asked, expected in [("", QUESTION, ANSWER), ("_objects", {"question": QUESTION}, {"answer": ANSWER})]:
        row = {"id": "item-1", "projectId": "project-1", "datasetId": "dataset-1", "datasetName": "support"}
        row |= {"status": "ACTIVE", "input": asked, "expectedOutput": expected, "metadata": None, "htmlSourcePath": ""}
        row |= {"sourceTraceId": None, "sourceObservationId": None}
        row |= dict.fromkeys(["createdAt", "updatedAt"], "2026-01-01T00:00:00.000Z")
        values = ",".join(cell(value or "") for value in row.values())
        yield f"langfuse_csv{suffix}", "dataset-items.csv", f"{','.join(row)}\n{values}\n"
        item = DatasetItem(
            id="item-1",
            status="ACTIVE",
            input=asked,
            expected_output=expected,
            metadata=None,
            source_trace_id=None,
            source_observation_id=None,
            dataset_id="dataset-1",
            dataset_name="support",
            created_at=NOW,
            updated_at=NOW,
            media_references=[],
        )
        page = PaginatedDatasetItems(data=[item], meta={"page": 1, "limit": 50, "total_items": 1, "total_pages": 1})
        yield f"langfuse_api{suffix}", "dataset-items.json", json.dumps(page.dict(), default=datetime.isoformat)


def langsmith():
    def example(inputs, outputs):
        ids = {"id": uuid.UUID(int=1), "dataset_id": uuid.UUID(int=2)}
        return Example(**ids, inputs=inputs, outputs=outputs, created_at=NOW).model_dump_json() + "\n"

    yield "langsmith", "examples.jsonl", example({"question": QUESTION}, {"answer": ANSWER})
    asked, answered = {"role": "user", "content": QUESTION}, {"role": "assistant", "content": ANSWER}
    yield "langsmith_messages", "examples.jsonl", example({"messages": [asked]}, {"messages": [answered]})


def mlflow():
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
    from mlflow.entities import DatasetRecord

    for name, fields in {
        "response": {"expectations": {"expected_response": ANSWER}},
        "facts": {"expectations": {"expected_facts": [ANSWER]}},
        "outputs": {"expectations": {"expected_response": ANSWER}, "outputs": {"response": ANSWER}},
    }.items():
        record = DatasetRecord("dataset-1", {"question": QUESTION}, "record-1", 1, 1, **fields)
        yield f"mlflow_{name}", "records.json", json.dumps([record.to_dict()])


def vertex():
    row = {Vertex.PROMPT_COLUMN: QUESTION, Vertex.REFERENCE_COLUMN: ANSWER}
    row[Vertex.REFERENCE_TRAJECTORY_COLUMN] = TRAJECTORY
    answered = row | {Vertex.MODEL_RESPONSE_COLUMN: ANSWER, Vertex.PREDICTED_TRAJECTORY_COLUMN: TRAJECTORY}
    yield "vertex", "dataset.jsonl", lines(pandas.DataFrame([row]))
    yield "vertex_csv", "dataset.csv", pandas.DataFrame([row]).to_csv(index=False)
    yield "vertex_answered", "dataset.jsonl", lines(pandas.DataFrame([answered]))


def azure_rows():
    class Details(dict):
        id = "call_refund"

    function = {"name": "refund", "arguments": json.dumps(ARGUMENTS), "output": scenes.RESULTS["refund"]}
    call = azure.ToolCall(NOW, NOW, Details(type="function", function=function))
    answer = azure.AssistantMessage(run_id="run-1", createdAt=NOW, content=[{"type": "text", "text": ANSWER}])
    schema = {"type": "object", "properties": {"order": {"type": "integer"}}}
    data = azure.EvaluatorData(
        query=[
            azure.SystemMessage(content="You help with orders."),
            azure.UserMessage(createdAt=NOW, content=[{"type": "text", "text": QUESTION}]),
        ],
        response=[*azure.break_tool_call_into_messages(call, "run-1"), answer],
        tool_definitions=[
            azure.ToolDefinition(name="refund", type="function", description="Refunds an order.", parameters=schema)
        ],
    )
    yield "azure", "data.jsonl", json.dumps(json.loads(data.to_json()) | {"ground_truth": ANSWER}) + "\n"


files = [file for make in (adk, langfuse, langsmith, mlflow, vertex, azure_rows) for file in make()]
scenes.emit({form: ("questions", {"case": {"name": name, "text": text}}) for form, name, text in files}, MADE)
