"""The nine cases can be read before Python is there."""

from playwright.sync_api import expect

from tests.browser.conftest import without_python


def test_the_cases_are_there_first_and_early_changes_are_kept(context, open_tab):
    release = without_python(context)
    tab = open_tab(wait=False).shows("7 of 9", "#score").shows("robotics", "#main").shows("Loading Python", "#engine")
    expect(tab.page.locator(".measured")).to_be_hidden()
    tab.field("Tools").check()
    tab.page.click("#freeze")
    expect(tab.page.locator("#score")).to_be_hidden()
    expect(tab.page.get_by_text("Your change applies")).to_be_visible()
    assert not tab.page.evaluate("dispatchEvent(new Event('beforeunload', { cancelable: true }))")
    release()
    tab.idle().shows("9 of 9", "#score").has_frozen(1).shows("9 of 9", "#shelf")
    expect(tab.field("Tools")).to_be_checked()
    expect(tab.page.locator(".measured")).to_be_visible()


def test_neither_a_link_nor_a_returning_user_is_shown_the_first_score(context, open_tab):
    context.add_init_script(
        """window.scores = new Set();
        new MutationObserver(() => scores.add(document.getElementById("score")?.firstChild.textContent))
            .observe(document, { subtree: true, childList: true, characterData: true })"""
    )
    linked = open_tab("#tools=1").shows("9 of 9", "#score")
    returning = open_tab().shows("9 of 9", "#score")
    assert [tab.page.evaluate("[...scores].filter(Boolean)") for tab in (linked, returning)] == [["9 of 9"]] * 2
