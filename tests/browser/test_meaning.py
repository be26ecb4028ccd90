"""Grading by meaning in Chromium, with the real model."""

from playwright.sync_api import expect

import workflow


def test_the_page_grades_as_the_command_does_and_cancel_keeps_the_verdicts(page_hub, open_tab):
    bench = open_tab("#suite=helpdesk")
    page = bench.page
    page.set_default_timeout(240_000)
    page.click("#ask-judge")
    bench.idle().shows("292 MB", "#judge").shows("never retrieved", "#causes")
    assert page_hub.asked == []

    bench.open_case("bike-05")
    page.get_by_role("button", name="evidence", exact=True).last.click()
    expect(page.locator(".sentence:focus")).to_contain_text("5 business days")

    page.get_by_role("button", name="Use the local model").click()
    expect(page.locator("#how-to-read")).to_contain_text("the local model.", timeout=240_000)
    bench.press("Cancel").shows("The verdicts so far are kept").shows("by the local model")
    page.get_by_role("button", name="Use the local model").click()
    bench.idle().press("Freeze run").has_frozen(1)

    natively = workflow.run("helpdesk", meaning="local", cache=None)
    [exported] = bench.exported()
    assert [case["outcome"] for case in exported["cases"]] == [case.outcome for case in natively.cases]
    assert exported["digest"] == natively.digest
