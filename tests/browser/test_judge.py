"""The person's own chat as the judge, by the real clipboard."""

from tests.app.features.test_judge import rows
from tests.support.judge import own_cases, reply_to


def test_one_copy_and_one_paste_confirm_a_dropped_file_for_good(context, open_tab):
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    bench = open_tab().drop({"answers.jsonl": rows()})
    page = bench.page
    page.get_by_role("link", name="Ask an AI judge about 25 cases").click()
    bench.idle().press("Copy for your chat").shows("Copied.", "#judge")
    pack = page.evaluate("navigator.clipboard.readText()")
    assert len(own_cases(pack)) == 25

    def paste(text):
        page.evaluate("text => navigator.clipboard.writeText(text)", text)
        bench.field("Paste the chat's reply here").press("ControlOrMeta+V")
        return bench.idle()

    paste("They all look fine to me!").shows("There is no verdict in it", "#judge").shows("0 of 25", "#score")
    paste(f"Here you are:\n```json\n{reply_to(pack)}\n```").shows("25 of 25", "#score")
    bench.reload().shows("25 of 25", "#score").shows("25 decided by a judge")
