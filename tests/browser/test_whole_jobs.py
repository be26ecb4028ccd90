"""Whole jobs on one's own files, at three sizes of screen."""

import os

import pytest
from playwright.sync_api import expect

from tests.support.builders import ROOT, pdf, workbook

ROWS = [
    [f"What does item {number} cost?", f"{number} euros", f"It costs {number} euros.", "prices"]
    for number in range(1, 31)
]
ROWS[3][1], ROWS[19][2] = "", "It costs 99 euros."
BOOK = workbook({"Read me": [["About"], ["Our tests"]], "Tests": [["Asked", "Wanted", "Said", "Area"], *ROWS]})
SECOND = "Question,Bot said\n" + "".join(
    f"{row[0]},It costs {number} euros.\n" for number, row in enumerate(ROWS[:-1], 1)
)
SIZES = [(1280, 800), (1366, 650), (390, 844)]
CUT_OFF = """[...document.querySelectorAll(".scroll, .grid td, .chart")].filter(box => box.matches(".chart")
    ? [...box.querySelectorAll("text")]
        .some(text => text.getBoundingClientRect().left < box.getBoundingClientRect().left - 1)
    : box.scrollWidth > box.clientWidth + 1).map(box => box.outerHTML.slice(0, 120))"""


def look(bench, name):
    """Nothing may be wider than the screen. STAGECHECK_SCREENSHOTS names a folder for pictures."""
    page = bench.page
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"], name
    assert page.evaluate(CUT_OFF) == [], name
    if folder := os.environ.get("STAGECHECK_SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{page.viewport_size['width']}-{name}.png")


def follow(bench, name):
    bench.page.get_by_role("link", name=name, exact=True).first.click()
    return bench.idle()


def is_on_screen(bench, selector):
    expect(bench.page.locator(selector).first).to_be_in_viewport()


@pytest.mark.parametrize(("width", "height"), SIZES)
def test_from_an_untidy_workbook_to_a_verdict(bench, width, height):
    page = bench.page
    page.set_viewport_size({"width": width, "height": height})
    is_on_screen(bench, "#cases tbody tr")
    look(bench, "first")
    bench.drop({"our tests.xlsx": BOOK}).shows("guessed to be the", "#intake")
    expect(bench.field("Sheet")).to_have_value("Tests")
    look(bench, "preview")
    bench.press("Use it").shows("28 of 30", "#score").drop({"scan.pdf": pdf([])}).shows("probably a scan").press(
        "Dismiss"
    )
    look(bench, "results")

    follow(bench.open_case("4"), "Correct it")
    bench.field("Must say").press_sequentially("4 euros", delay=120)
    bench.idle().shows("29 of 30", "#score")
    expect(bench.field("Must say")).to_be_focused()
    look(bench, "mending")
    bench.press("Done").open_case("24")
    follow(bench, "Next case").shows("item 25", "#trace")
    follow(bench, "Next case").shows("item 26", "#trace")
    for selector in ("tr.open", "#trace h2"):
        is_on_screen(bench, selector)

    bench.drop({"new bot.csv": SECOND}).shows("1 case fixed and 1 broken")
    look(bench, "compare")
    bench.open_case("20").shows("new bot.csv", ".differs").shows("answers from our tests", ".differs")
    look(bench, "traces")
    bench.view("decide").shows("HOLD: faulty rows").shows("--keep-faulty", "#commands")
    look(bench, "decide")
    bench.view("suite")
    look(bench, "suite")
    bench.reload().press("Undo").press("Undo").view("workbench").shows("28 of 30", "#score")
    assert page.evaluate("document.activeElement.tagName") != "BODY"


@pytest.mark.parametrize(("width", "height"), SIZES)
def test_the_nine_cases_compared_and_practised(bench, width, height):
    page = bench.page
    page.set_viewport_size({"width": width, "height": height})
    bench.press("Freeze run").set("Tools", True).set("Support check", False).press("Freeze run")
    if width > 860:
        toast, buttons = (page.locator(own).bounding_box() for own in (".toast", "aside .pair"))
        assert toast["x"] > buttons["x"] + buttons["width"]
    look(bench, "frozen")
    bench.set("Name of run 2", "A very long name " * 6).open_case("robotics")
    look(bench, "case")
    bench.view("compare").open_case("robotics").shows("(Tools, Support check)")
    look(bench, "stages")
    bench.view("diagnose").shows("Best for its cost")
    look(bench, "sweep")
    follow(bench, "Guided practice").shows("7 of 9", "#score").press("Skip").press("Skip").open_case("holiday")
    for selector in ("#practice h2", "#trace h2"):
        is_on_screen(bench, selector)
    look(bench, "practice")
    follow(bench, "Close practice").set("Suite", "helpdesk").open_case("bike-01")
    look(bench, "paragraph")


def test_the_verdict_the_causes_and_the_first_failure_are_in_view(bench):
    bench.drop({"monday.csv": (ROOT / "docs/examples/pool/monday.csv").read_bytes()})
    for selector in ("#score", "#causes", "#cases tbody tr"):
        expect(bench.page.locator(selector).first).to_be_in_viewport(ratio=1)
    first = bench.page.locator("#cases tbody tr").first.inner_text()
    assert all(part in first for part in ("5 pm", "The pool closes at 9 pm.", "Retrieve"))
    verdict, case = (bench.open_case("1").page.locator(own).bounding_box() for own in ("#case-verdict", "#trace"))
    assert (verdict["width"] > case["width"] - 40, verdict["y"] < case["y"] + 20) == (True, True)


def test_on_a_phone_k_is_beside_its_score_and_nothing_is_cut_off(bench):
    bench.page.set_viewport_size({"width": 390, "height": 844})
    for k in (1, 2, 3, 4, 5, 3):
        bench.set("Documents to read (k)", k).press("Freeze run")
    expect(bench.shows("8 of 9", "#score").page.locator("#score")).to_be_in_viewport(ratio=1)
    assert bench.page.evaluate("scrollY") == 0
    look(bench.view("compare"), "six runs")
    bench.page.set_viewport_size({"width": 1280, "height": 800})
    look(bench, "six runs")
    bench.page.set_viewport_size({"width": 390, "height": 844})
    look(bench.view("decide").set("Suite", "bookshop").shows("$9.00"), "prices")


def test_a_double_click_acts_once(bench):
    page = bench.page
    page.dblclick("#freeze", delay=60)
    bench.idle().has_frozen(1).set("Tools", True).press("Freeze run")
    page.get_by_role("button", name="Remove run 1").dblclick(delay=60)
    bench.idle().has_frozen(1).set("Suite", "tickets").view("review")
    page.get_by_role("button", name="Pass", exact=True).dblclick(delay=60)
    bench.idle().shows("1 of 6 decided")


def test_typing_outlasts_a_reload_at_once_and_a_closed_tab(context, open_tab):
    context.add_init_script("navigator.storage.persist = async () => { window.isPersisted = true }")
    bench = open_tab().press("Freeze run")
    assert bench.page.evaluate("window.isPersisted")
    bench.field("Name of run 1").fill("Monday")
    bench.page.reload()
    expect(bench.idle().field("Name of run 1")).to_have_value("Monday")

    bench.view("suite").press("Edit case library").field("Note").fill("Mine.")
    bench.page.close()
    again = open_tab().shows("campus (copy)", "#main")
    expect(again.field("Note")).to_have_value("Mine.")


def test_a_function_corrected_while_python_hangs_is_the_one_that_runs(open_tab):
    bench = open_tab("#suite=routing&candidate=python")
    bench.set("Python", "async def assistant(task):\n    while True: pass")
    bench.page.get_by_role("button", name="Run my function").click()
    bench.shows("Python is busy").field("Python").fill("def assistant(task):\n    return 'review'")
    bench.press("Restart").press("Run my function").shows("2 of 6", "#score")


def test_cancel_stops_a_function_or_a_check_that_loops_on_every_case(open_tab):
    def cancel(button):
        bench.page.get_by_role("button", name=button).click()
        bench.page.click("#cancel")
        bench.shows("Python stopped and was restarted").idle().press("Dismiss")

    bench = open_tab("#suite=routing&candidate=python").set("Python", "def assistant(task):\n    while True: pass")
    cancel("Run my function")
    bench.set("Answered by", "rules.json").view("suite").page.get_by_text("Your own checks in Python").click()
    bench.set("Python", "def check_forever(answer):\n    while True: pass")
    cancel("Use these checks")
    bench.view("workbench").shows("4 of 6", "#score").shows("made without check_forever")
