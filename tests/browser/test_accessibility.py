import pytest

from app.route import VIEWS
from tests.support.builders import ROOT, write_files
from workflow import run

AXE = ROOT / "static/node_modules/axe-core/axe.min.js"


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 1280), ("light", 390), ("dark", 390)])
def test_no_view_has_a_serious_violation_or_overflows(bench, scheme, width):
    page, faults = bench.page, {}
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 844})
    page.evaluate(AXE.read_text("utf-8"))

    def inspect(name):
        found = page.evaluate("() => axe.run().then(result => result.violations)")
        serious = [
            (item["id"], item["nodes"][0]["html"][:150]) for item in found if item["impact"] in ("serious", "critical")
        ]
        if serious or page.evaluate("document.documentElement.scrollWidth") > width:
            faults[name] = serious or "overflows"

    bench.set("Suite", "agent").open_case("summary")
    inspect("conversation")
    bench.view("compare").open_case("refund")
    inspect("aligned conversations")
    bench.view("workbench").set("Answered by", "url")
    inspect("url")
    bench.set("Suite", "campus")
    bench.press("Freeze run").set("Tools", True).set("Runtime enforcement", False).press("Freeze run").open_case("trip")
    for view in VIEWS:
        bench.view(view)
        inspect(view)
    bench.view("diagnose").press("Try every combination").shows("Each case, by variant")
    inspect("variants")
    bench.view("suite").press("Edit case library").set("Id", "")
    inspect("editor")
    page.get_by_role("link", name="Guided practice").click()
    bench.idle()
    inspect("practice")
    bench.set("Suite", "routing").open_case("q3")
    inspect("labels")
    bench.set("Suite", "bookshop").open_case("10")
    inspect("marks")
    bench.view("decide")
    inspect("prices")
    bench.view("workbench").set("Answered by", "python")
    inspect("code")
    bench.drop({"questions.csv": "id,question,must_sya\n1,Q,a\n"})
    inspect("problems and preview")
    bench.page.goto(bench.page.url.partition("#")[0] + "#suite=helpdesk")
    bench.shows("of 30", "#score").idle().open_case("bike-01")
    inspect("paragraphs")
    bench.drop({"log.csv": "user message,bot reply\nOpen today?,Until 5.\n"}).view("review").press("Pass")
    inspect("a log under review")
    bench.drop({f"day {k}.json": run("campus", k=k).to_json() for k in range(1, 9)}).shows("8 runs")
    inspect("history")
    assert faults == {}


def test_the_brief_and_the_trend_have_no_serious_violation(context, cli, tmp_path):
    write_files(tmp_path, {f"{k}.json": run("campus", k=k).to_json() for k in (1, 2)})
    cli("history", "1.json", "2.json", "-o", "trend.html")
    cli("report", "1.json", "2.json", "-o", "brief.html")
    page = context.new_page()
    for name in ("trend.html", "brief.html"):
        page.set_content((tmp_path / name).read_text("utf-8"))
        page.evaluate(AXE.read_text("utf-8"))
        found = page.evaluate("() => axe.run().then(result => result.violations)")
        assert [item["id"] for item in found if item["impact"] in ("serious", "critical")] == [], name
