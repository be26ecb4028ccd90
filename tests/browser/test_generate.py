"""From "I have only documents" to checked cases, by the real clipboard and by keys."""

from tests.browser.test_accessibility import AXE
from tests.browser.test_whole_jobs import look
from tests.support.builders import write_files
from tests.support.writer import documents, reply_to


def test_one_copy_and_one_paste_give_cases_to_keep_edit_or_drop(context, open_tab, tmp_path):
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    bench = open_tab()
    page = bench.page
    bench.field("I have only documents").set_input_files(list(write_files(tmp_path, documents()).iterdir()))
    look(bench.shows("Write a test set").set("Cases to write", 8), "writing")
    bench.press("Copy for your chat").shows("Copied.")
    page.evaluate(
        "text => navigator.clipboard.writeText(text)", reply_to(page.evaluate("navigator.clipboard.readText()"))
    )
    bench.field("Paste the chat's reply here").press("ControlOrMeta+V")
    look(bench.shows("8 to go").shows("euros", "mark.quote"), "checking")
    page.evaluate(AXE.read_text("utf-8"))
    found = page.evaluate("() => axe.run().then(result => result.violations)")
    assert [item["id"] for item in found if item["impact"] in ("serious", "critical")] == []
    for key in "kde":
        bench.idle().page.keyboard.press(key)
    bench.idle().set("Question", "Do you sell tandems?").press("Done").shows("Do you sell tandems?", "#check-case")
    page.keyboard.press("k")
    bench.reload().shows("A model wrote 7, and you have checked 2")
    page.set_viewport_size({"width": 390, "height": 844})
    look(bench, "checking")
