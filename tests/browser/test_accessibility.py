import pytest

from app.route import VIEWS
from tests.support.builders import ROOT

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

    bench.press("Freeze run").set("Tools", True).set("Runtime enforcement", False).press("Freeze run").open_case("trip")
    for view in VIEWS:
        bench.view(view)
        inspect(view)
    bench.view("suite").press("Edit case library").set("Id", "")
    inspect("editor")
    page.get_by_role("link", name="Guided practice").click()
    bench.idle().set("Suite", "routing").open_case("q3")
    inspect("practice and labels")
    bench.set("Suite", "bookshop").open_case("10")
    inspect("marks")
    bench.view("decide")
    inspect("prices")
    bench.view("workbench").set("Answered by", "python")
    inspect("code")
    bench.drop({"questions.csv": "id,question,must_sya\n1,Q,a\n"})
    inspect("problems and preview")
    assert faults == {}
