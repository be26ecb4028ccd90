"""No change moves a grader's finding unnoticed. tests/support/recorded_grades.py says how to accept one."""

import json

import pytest

from tests.support.recorded_grades import FINDINGS, INFERENCES, findings, key_of
from workflow.models.local.model import Inference

RECORDED, PLAYED_BACK = json.loads(FINDINGS.read_bytes()), json.loads(INFERENCES.read_bytes())


async def play_back(self, pair):
    assert key_of(pair) in PLAYED_BACK, f"The model was never asked this: {pair}"
    return Inference(*PLAYED_BACK[key_of(pair)])


@pytest.mark.parametrize("name", RECORDED)
def test_the_findings_are_the_recorded_ones(name):
    assert findings(*name.split(": "), play_back) == RECORDED[name]
