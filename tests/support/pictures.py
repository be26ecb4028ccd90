"""Takes the manual's screenshots again: `python -m tests.support.pictures`."""

import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.conftest import Site, Workbench
from tests.support.browsers import launch_chromium
from tests.support.builders import ROOT
from workflow import run

EXAMPLES, PICTURES = ROOT / "docs/examples", ROOT / "docs/pictures"
MARK = """(element, number) => {
    const mark = Object.assign(document.createElement("b"), { textContent: number });
    mark.style.cssText = "display: inline-block; width: 24px; margin-right: 4px; border-radius: 12px;"
        + "background: #c2410c; color: #fff; font: bold 15px/24px sans-serif; text-align: center";
    element.prepend(mark);
}"""


def careless_run():
    command = [sys.executable, EXAMPLES / "desk/agent.py", "--port", "0", "--careless"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as agent:
        try:
            return run(EXAMPLES / "desk/suite", url=agent.stdout.readline().strip(), name="release", cache=None)
        finally:
            agent.terminate()


def take(browser, url):
    def tab(height=800):
        return Workbench(browser.new_context(viewport={"width": 1280, "height": height}), url).idle()

    tab().shows("What would fix it:").page.screenshot(path=PICTURES / "workbench.png")
    page = tab(1400).open_case("robotics").page
    stages = page.locator("#trace .timeline > details > summary").all()
    for number, heading in enumerate([*stages[:4], page.locator("#trace .evaluator h4").first], 1):
        heading.evaluate(MARK, number)
    page.locator("#trace").screenshot(path=PICTURES / "trace.png")

    bench = tab().drop({"monday.csv": (EXAMPLES / "pool/monday.csv").read_bytes()})
    bench.page.evaluate("document.querySelector('.toasts').hidden = true; scrollTo(0, 0)")
    bench.page.screenshot(path=PICTURES / "rag.png")
    bench.drop({"tuesday.csv": (EXAMPLES / "pool/tuesday.csv").read_bytes()}).shows("Is the gain real?")
    bench.page.screenshot(path=PICTURES / "compare.png")

    bench = tab(1200).drop({"release.json": careless_run().to_json()})
    bench.page.locator(".slot a").first.click()
    bench.idle().open_case("summary").page.locator("#trace").screenshot(path=PICTURES / "agent.png")


if __name__ == "__main__":
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        take(launch_chromium(playwright), Site(Path(folder)).url)
