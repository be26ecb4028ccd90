"""A scripted judge. It knows the controls, as a good one would work them out."""

import json

from workflow.graders.judge.controls import _EXAMPLES

RIGHT, WRONG = ({getattr(example, side) for example in _EXAMPLES} for side in ("right", "wrong"))


def cases_in(pack):
    return [json.loads(line) for line in pack.splitlines() if line.startswith('{"case"')]


def is_control(case):
    return case.get("answer", case.get("first")) in RIGHT | WRONG


def own_cases(pack):
    return [case for case in cases_in(pack) if not is_control(case)]


def scores(case, score):
    """The same score for all that the case asks."""
    given = {"correct": score, "grounded": score, "rubric": dict.fromkeys(case.get("rubric", ()), score)}
    asked = {"correct": "reference", "grounded": "passages", "rubric": "rubric"}
    return {name: value for name, value in given.items() if asked[name] in case}


def reply_lines(pack, decide=4):
    """`decide` is a score, the fields of a line, or a function that gives either for a case, or None to skip it."""
    lines = []
    for case in cases_in(pack):
        if is_control(case) and "first" in case:
            said = {"better": "first" if case["first"] in RIGHT else "second"}
        elif is_control(case):
            said = 4 if case["answer"] in RIGHT else 1
        else:
            said = decide(case) if callable(decide) else decide
        if said is not None:
            fields = scores(case, said) if isinstance(said, int) else said
            lines.append(json.dumps({"case": case["case"], "reason": "Because."} | fields, ensure_ascii=False))
    return lines


def reply_to(pack, decide=4):
    return "\n".join(reply_lines(pack, decide))


def pack_in(request):
    """The prompt in the text of a request to either protocol."""
    content = json.loads(request)["messages"][-1]["content"]
    return content if isinstance(content, str) else next(part["text"] for part in content if part["type"] == "text")


def judging(decide=4):
    """A script for the model server."""
    return lambda request: reply_to(pack_in(request), decide)
