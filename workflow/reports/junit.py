"""A run as JUnit XML. An ungraded case is an error, not a skip, because CI servers show skips as green."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from workflow.runs.run import PARTIAL, Run

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def to_junit(run: Run) -> str:
    """One test suite, with a test for each case."""
    totals, is_partial = run.totals, PARTIAL in run.holds
    counts = {
        "tests": str(totals.cases + is_partial),
        "failures": str(totals.failed),
        "errors": str(totals.ungraded + is_partial),
        "skipped": "0",
    }
    root = Element("testsuites", counts)
    suite = SubElement(root, "testsuite", counts, name=run.suite.name, time=f"{run.measured_ms / 1000:.3f}")
    for case in run.cases:
        test = SubElement(suite, "testcase", name=case.id, classname=run.suite.name)
        if not case.passed:
            tag = "failure" if case.outcome == "failed" else "error"
            kind = "unanswered" if case.is_unanswered else case.outcome
            fault = SubElement(test, tag, type=kind, message=case.objections)
            fault.text = f"Question: {case.question}\nAnswer: {case.trace.answer.text or case.trace.answer.label or ''}"
        if case.provisional:
            SubElement(test, "system-out").text = "This verdict is provisional, until a judge or a person confirms it."
    if is_partial:
        test = SubElement(suite, "testcase", name="(the other cases)", classname=run.suite.name)
        SubElement(test, "error", type="partial", message=run.holds[PARTIAL])
    indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + _NOT_IN_XML.sub("\ufffd", tostring(root, "unicode")) + "\n"
