"""Answers a second that the local model grades in Chromium. Run `python -m benchmarks.meaning_page`."""

import tempfile
from pathlib import Path
from time import perf_counter

from playwright.sync_api import sync_playwright

from benchmarks.page import IDLE, opened
from tests.browser.conftest import Site
from tests.support.browsers import launch_chromium
from tests.support.hub import Hub


def main() -> None:
    """Grades the built-in helpdesk suite, once the model is loaded."""
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        site, hub = Site(Path(folder)), Hub()
        site.use_hub(hub.url)
        page, _ = opened(launch_chromium(playwright), f"{site.url}#suite=helpdesk&view=model")
        page.get_by_role("button", name="Download it").click()
        page.get_by_text("The local model is ready.").wait_for()
        page.click("#tab-workbench")
        page.click("#ask-judge")
        page.wait_for_selector(IDLE)
        start = perf_counter()
        page.get_by_role("button", name="Use the local model").click()
        page.get_by_text("By the local model").wait_for(state="attached")
        page.wait_for_selector(IDLE)
        print(f"Chromium: {30 / (perf_counter() - start):.1f} answers a second")


if __name__ == "__main__":
    main()
