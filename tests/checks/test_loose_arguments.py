"""A loose argument that everything or nothing would fit is refused, in whichever column it stands."""

import json

import pytest

import workflow
from workflow.validation.errors import InputError


@pytest.mark.parametrize("column", ["expected_calls", "expected_tools"])
@pytest.mark.parametrize(("loose", "why"), [({"$contains": ""}, "is empty"), ({"$matches": "("}, "no regular")])
def test_a_faulty_loose_argument_is_refused(tmp_path, column, loose, why):
    made = {"name": "note", "arguments": {"text": "late"}, "result": "saved"}
    row = {"question": "Q", "answer": "A", "tools": [made], column: [{"name": "note", "arguments": {"text": loose}}]}
    (tmp_path / "q.jsonl").write_text(json.dumps(row))
    with pytest.raises(InputError, match=why):
        workflow.run(tmp_path / "q.jsonl")
