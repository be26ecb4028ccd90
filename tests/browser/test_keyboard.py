"""The main flow by keyboard alone, in Chromium and in Firefox."""

import socket
import time

import pytest
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from tests.browser.conftest import PATIENCE_MS
from tests.support.browsers import launch_chromium, on_machine
from workflow import run


class ThroughPlaywright:
    def __init__(self, browser):
        page = browser.new_page()
        self.open, self.reload, self.value, self.press, self.close = (
            page.goto,
            page.reload,
            page.evaluate,
            page.keyboard.press,
            browser.close,
        )


class StockFirefox:
    """Playwright drives only its own build of Firefox, so one from the system is driven by Mozilla's Marionette."""

    def __init__(self, path, folder):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self.driver = Marionette(
            bin=path,
            port=port,
            headless=True,
            gecko_log=str(folder / "gecko.log"),
            prefs={"network.dns.disabled": True},
        )
        self.driver.start_session()
        self.open, self.reload, self.close = self.driver.navigate, self.driver.refresh, self.driver.cleanup

    def value(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def press(self, chord):
        keys = [getattr(Keys, name.upper().replace("ARROW", "ARROW_")) for name in chord.split("+")]
        sequence = self.driver.actions.sequence("key", "keyboard")
        for key in keys:
            sequence.key_down(key)
        for key in reversed(keys):
            sequence.key_up(key)
        sequence.perform()


@pytest.fixture(params=["chromium", "firefox"])
def browser(request, playwright, tmp_path):
    if request.param == "chromium":
        own = ThroughPlaywright(launch_chromium(playwright))
    else:
        own = (
            StockFirefox(path, tmp_path)
            if (path := on_machine("firefox"))
            else ThroughPlaywright(playwright.firefox.launch())
        )
    yield own
    own.close()


def test_the_main_flow(browser, site):
    def shows(text):
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while text not in (
            seen := browser.value("document.querySelector('body[data-ready][data-busy=false]')?.innerText ?? ''")
        ):
            assert time.monotonic() < deadline, (
                f"“{text}” is not in: {seen or browser.value('document.body.innerText')}"
            )
            time.sleep(0.05)

    def use(element_id, key, tab="Tab"):
        for _ in range(80):
            if browser.value("document.activeElement.id") == element_id:
                return browser.press(key)
            browser.press(tab)
        raise AssertionError(f"{element_id} cannot be reached by keyboard")

    browser.open(site.url)
    shows("7 of 9")
    use("freeze", "Enter")
    use("tools", "Space", "Shift+Tab")
    use("k", "ArrowUp", "Shift+Tab")
    shows("Assumed time 175 ms")
    assert browser.value("document.getElementById('digest').textContent") == run("campus", k=3, tools=True).digest
    use("freeze", "Enter")
    use(f"case-{b'robotics'.hex()}", "Enter")
    shows("cut at k = 3")
    assert browser.value("document.activeElement.id") == "trace"
    use("tab-compare", "Enter", "Shift+Tab")
    shows("first difference")
    browser.reload()
    shows("2 cases fixed")
