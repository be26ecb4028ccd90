"""One cause gets one message, and the flags that it suggests work."""

import json
import re
import shlex

import pytest

from tests.support.builders import problems_of, suite_of, workbook, write_files

SUITE = "question,must_say\nWho?,Ada\nWhere?,Faro\n"
LABELLED = "id,question,label\n1,Who?,staff\n2,Where?,shop\n"
ROWS = [["question", "must_say", "answer"], ["Who?", "Ada", "Ada"], ["Where?", "Faro", "Braga"]]
# Flags that stand together are one piece of advice.
ADVICE = re.compile(r"(?:--(?:map|sheet) (?:'[^']*'|\\')+ ?)+")
# In each, the first answer is right and the second is wrong.
BAD_FILES = {
    "no check": {"q.csv": "question,passage,Agreed wording,answer\nWho?,Some text.,Ada,Ada\nWhere?,More.,Faro,Braga\n"},
    "no question": {"q.csv": "Topic,Ann's enquiry,must_say,answer\nstaff,Who?,Ada,Ada\nshop,Where?,Faro,Braga\n"},
    "nothing known": {"q.csv": "Enquiry,Gold standard,Bot v2\nWho?,Ada,Ada\nWhere?,Faro,Braga\n"},
    "nested": {"q.jsonl": [{"data": {"ask": q, "expected": e, "reply": a}} for q, e, a in ROWS[1:]]},
    "near miss": {"q.csv": "question,must_say,must_sya,answer\nWho?,Ada,x,Ada\nWhere?,Faro,x,Braga\n"},
    "three rivals": {"q.csv": "question,reference,truth,gold_answer,answer\nWho?,Ada,,,Ada\nWhere?,Faro,,,Braga\n"},
    "two bots": {"q.csv": "question,must_say,GPT answer,Claude answer\nWho?,Ada,Ada,Ada\nWhere?,Faro,Braga,Porto\n"},
    "answer and output": {"q.csv": "question,answer,output\nWho?,Ada,Ada\nWhere?,Faro,Braga\n"},
    "model answer": {"q.csv": "question,must_say,Model answer,GPT-4o\nWho?,Ada,Ada,Ada\nWhere?,Faro,Faro,Braga\n"},
    "student": {"q.csv": SUITE, "a.csv": "question,Model answer,Student answer\nWho?,Ada,Ada\nWhere?,Faro,Braga\n"},
    "prefixes": {"q.csv": SUITE, "a.csv": "input_question,output_answer\nWho?,Ada\nWhere?,Braga\n"},
    "two sheets": {"q.xlsx": workbook({"May run": ROWS, "June run": ROWS})},
    "no answer": {"q.csv": SUITE, "a.csv": "question,gold,v2\nWho?,Ada,Ada\nWhere?,Faro,Braga\n"},
    "another order": {"q.csv": SUITE, "a.csv": "id,question,answer\n1,Where?,Braga\n2,Who?,Ada\n"},
    "label beside answer": {"q.csv": LABELLED, "a.csv": "id,label,answer\n1,staff,staff\n2,shop,staff\n"},
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_every_suggested_flag_leads_to_a_run(name, cli, tmp_path):
    suite, *answers = BAD_FILES[name]
    write_files(tmp_path, BAD_FILES[name])

    def scores(flags, followed):
        result = cli("run", suite, *(["--answers", *answers] if answers else []), "--json", *flags)
        if result.status == 0:
            return [[case["outcome"] for case in json.loads(result.out)["cases"]]]
        pieces = [piece.strip() for piece in ADVICE.findall(result.err)]
        assert pieces, result.err
        assert set(pieces).isdisjoint(followed), result.err
        return [score for piece in pieces for score in scores(flags + shlex.split(piece), [*followed, piece])]

    assert scores([], [])[0] == ["complete", "failed"]


def test_one_cause_gets_one_message():
    rows = "".join(f"Q{n},a passage,Answer {n}\n" for n in range(200))
    (problem,) = problems_of(suite_of, {"q.csv": f"question,reference_contexts,Agreed wording\n{rows}"})
    assert problem.startswith("q.csv, line 2: case “1” has no check")
    assert "--map 'Agreed wording=reference'" in problem
    assert "line 3 (“2”)" in problem
    assert problem.endswith("and 149 more.")


@pytest.mark.parametrize(
    ("heading", "cell"),
    [("answer_length", "17"), ("When", "2026-03-01 10:15:00"), ("turn", "2"), ("csat", "4.5"), ("Ticket", "T-101")],
)
def test_a_figure_about_the_answer_is_never_offered_as_the_reference(heading, cell):
    [problem] = problems_of(suite_of, {"q.csv": f"question,Bot said,{heading}\nHow long?,You have 21 days.,{cell}\n"})
    assert "=reference" not in problem
