"""Real browsers on the built site, under a sub-path. A console error or an outside request fails the test."""

import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browsers import launch_chromium
from tests.support.builders import as_bytes
from workflow.cli import main
from workflow.models.local.files import HUB
from workflow.site.build import MARKER

PATIENCE_MS = 90_000
VIEWPORT = {"width": 1280, "height": 800}
expect.set_options(timeout=PATIENCE_MS / 2)

# Starting Python takes longer than most tests, so those that can share a tab get a new `App` in the old worker.
RESET_IN_THE_WORKER = """

async def reset():
    from app.platform import browser

    old = browser._app
    await old.settle()
    await old._host.write({}, await old._host.keys(""))
    browser._app = browser.App(old._host)
    await browser._app.start("", 0, old._handled)


sync.reset = reset
"""
RESET_IN_THE_PAGE = """async () => {
    localStorage.clear();
    history.replaceState(null, "", location.pathname);
    document.activeElement.blur();
    for (const region of ["controls", "main", "detail", "shelf"]) document.getElementById(region).replaceChildren();
    scrollTo(0, 0);
    await document.querySelector("script[type=py]").xworker.sync.reset();
}"""


class PlainHost(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


class Site(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, root):
        super().__init__(("127.0.0.1", 0), partial(PlainHost, directory=root))
        self.folder, self.url = root / "team/workbench", f"http://127.0.0.1:{self.server_port}/team/workbench/"
        assert main(["build", str(self.folder)]) == 0
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, request, client_address):
        """A tab that closes mid-download is part of some tests."""

    def use_hub(self, url):
        """Has the page download the local model from there. Returns the site's description as it was."""
        built = (self.folder / MARKER).read_text()
        (self.folder / MARKER).write_text(built.replace(HUB, url))
        return built

    def allow_reset(self):
        with (self.folder / "static/worker.py").open("a") as worker:
            worker.write(RESET_IN_THE_WORKER)

    def close(self):
        self.shutdown()
        self.server_close()


class Workbench:
    """A tab, with the moves that every test makes."""

    def __init__(self, context, url):
        self.page, self.errors = context.new_page(), []
        self.page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.goto(url)

    def idle(self):
        self.page.wait_for_selector("body[data-ready][data-busy=false]")
        return self

    def reload(self):
        self.idle().page.reload()
        return self.idle()

    def reset(self):
        """As on a first visit."""
        self.page.set_viewport_size(VIEWPORT)
        self.page.emulate_media(color_scheme="light")
        self.page.evaluate(RESET_IN_THE_PAGE)
        return self.idle()

    def visit(self, fragment):
        self.page.goto(self.page.url.partition("#")[0] + fragment)
        self.page.evaluate("() => new Promise(requestAnimationFrame)")
        return self.idle()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).first.click()
        return self.idle()

    def view(self, name):
        self.page.click(f"#tab-{name}")
        return self.idle()

    def open_case(self, name):
        self.page.click(f"#case-{name.encode().hex()}")
        return self.idle()

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def set(self, label, value):
        control = self.field(label)
        if not control.is_visible():
            for summary in self.page.locator("details:not([open])", has=control).locator("> summary").all():
                summary.click()
        if isinstance(value, bool):
            control.set_checked(value)
        elif control.evaluate("element => element.tagName") == "SELECT":
            control.select_option(value)
        else:
            control.fill(str(value))
        return self.idle()

    def drop(self, files, wait=True):
        listed = [[name, as_bytes(content).decode("latin-1")] for name, content in files.items()]
        self.page.evaluate(
            """files => {
                const dataTransfer = new DataTransfer();
                for (const [name, text] of files) {
                    dataTransfer.items.add(new File([Uint8Array.from(text, c => c.charCodeAt(0))], name));
                }
                document.body.dataset.busy = "true";
                document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
            }""",
            listed,
        )
        return self.idle() if wait else self

    def download(self, name):
        with self.page.expect_download() as kept:
            self.press(name)
        return kept.value.path().read_bytes()

    def exported(self):
        return json.loads(self.download("Export JSON"))["runs"]

    def shows(self, text, where="body"):
        expect(self.page.locator(where)).to_contain_text(text)
        return self

    def has_frozen(self, count):
        expect(self.page.locator(".slot:not(.empty)")).to_have_count(count)
        return self


def without_python(context):
    """Holds Python's download back. Calling the result lets it through."""
    held, released = [], threading.Event()
    context.route("**/pyodide.asm.wasm", lambda route: route.continue_() if released.is_set() else held.append(route))

    def release():
        released.set()
        for route in held:
            route.continue_()

    return release


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    served = Site(tmp_path_factory.mktemp("host"))
    served.allow_reset()
    yield served
    served.close()


@pytest.fixture
def own_site(tmp_path):
    """For a test that changes the site or takes it down."""
    served = Site(tmp_path)
    yield served
    served.close()


# For this package alone, because Playwright keeps an event loop running that other tests must not find.
@pytest.fixture(scope="package")
def playwright():
    with sync_playwright() as driver:
        yield driver


@pytest.fixture(scope="package")
def chromium(playwright):
    """Optimising Python's WebAssembly would take a third of each start, and a test ends before that pays."""
    with launch_chromium(playwright, "--js-flags=--liftoff-only") as browser:
        yield browser


@pytest.fixture(scope="package")
def stock_chromium(playwright):
    """The local model does need the optimiser."""
    with launch_chromium(playwright) as browser:
        yield browser


def new_context(chromium):
    context = chromium.new_context(viewport=VIEWPORT)
    context.set_default_timeout(PATIENCE_MS)
    return context


@pytest.fixture
def context(request):
    browser = request.getfixturevalue("stock_chromium" if "hub" in request.fixturenames else "chromium")
    with new_context(browser) as made:
        yield made


@pytest.fixture
def open_tab(context, site):
    """Opens tabs in a browser that has seen nothing."""
    tabs, requests = [], []
    context.on("request", lambda request: requests.append(request.url))

    def opened(fragment="", url=None, wait=True):
        tabs.append(Workbench(context, (url or site.url) + fragment))
        return tabs[-1].idle() if wait else tabs[-1]

    opened.allowed = [site.url, "blob:"]
    yield opened
    assert [error for tab in tabs for error in tab.errors] == []
    assert [url for url in requests if not url.startswith(tuple(opened.allowed))] == []


@pytest.fixture(scope="package")
def spare_tabs():
    return []


@pytest.fixture
def bench(chromium, site, spare_tabs, request):
    """A shared tab with nothing stored. A test that tampers with the browser takes `open_tab` instead."""
    if spare_tabs:
        tab = spare_tabs.pop().reset()
    else:
        context, requests = new_context(chromium), []
        context.on("request", lambda sent: requests.append(sent.url))
        tab = Workbench(context, site.url).idle()
        tab.requests = requests
    tab.allowed, failures = [site.url, "blob:"], request.session.testsfailed
    yield tab
    faults = tab.errors + [url for url in tab.requests if not url.startswith(tuple(tab.allowed))]
    tab.requests.clear()
    if faults or request.session.testsfailed > failures:
        tab.page.context.close()
    else:
        spare_tabs.append(tab)
    assert faults == []


@pytest.fixture
def page_hub(site, hub, open_tab):
    """Tabs that are opened after this get the real local model from `hub`, on loopback."""
    built = site.use_hub(hub.url)
    open_tab.allowed.append(hub.url)
    yield hub
    (site.folder / MARKER).write_text(built)
