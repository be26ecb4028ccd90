"""The page against a bare, stock PyScript worker, and on large suites."""

import tempfile
import threading
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.measuring import Stopwatch, show
from tests.support.browsers import launch_chromium
from tests.support.builders import ROOT, write_files
from tests.support.generated import prose_collection, recorded_table
from workflow.site.build import site_files
from workflow.site.server import make_server

STARTS, TOGGLES = 11, 40
IDLE = "body[data-ready][data-busy=false]"
BARE = """<!doctype html><link rel="icon" href="data:,"><body><script type="module">
await import("./static/runtime/pyscript/core.js");
const script = Object.assign(document.createElement("script"), { type: "py" });
script.textContent = "from pyscript import sync\\nsync.ping = lambda: True";
script.setAttribute("worker", "");
const interpreter = new URL("stock/pyodide.mjs", location).href;
script.setAttribute("config", JSON.stringify({ interpreter, sync_main_only: true }));
document.head.append(script);
while (!script.xworker) await new Promise((next) => setTimeout(next, 2));
await script.xworker.ready;
await script.xworker.sync.ping();
document.body.dataset.ready = "true";
</script>"""
WHEN_READY = """new MutationObserver(() => {
    if (document.body?.dataset.ready) window.readyAt ??= performance.now();
    const note = () => window.readAt ??= performance.now();
    if (document.body?.dataset.early) requestAnimationFrame(() => setTimeout(note));
}).observe(document, { subtree: true, attributeFilter: ["data-ready", "data-early"] })"""
# Each is timed from just after one frame to just after the frame that shows its result.
TIME_TO_PAINT = """async ([kind, times]) => {
    const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const until = (holds) => new Promise((done) => {
        const observer = new MutationObserver(() => holds() && (observer.disconnect(), done()));
        observer.observe(document.body, { subtree: true, childList: true, characterData: true, attributes: true });
    });
    const score = () => document.getElementById("score").textContent;
    const taken = [];
    for (let turn = 0; turn < times; turn++) {
        await new Promise((done) => setTimeout(done, 150));
        await painted();
        const started = performance.now();
        if (kind === "ping") await document.querySelector("script[type=py]").xworker.sync.ping();
        else {
            const before = score();
            document.getElementById(kind === "toggle" ? "tools" : "enforce").click();
            await until(() => score() !== before && (kind === "toggle" || document.body.dataset.busy === "false"));
        }
        await painted();
        taken.push(performance.now() - started);
    }
    return taken;
}"""


def opened(browser: Browser, url: str) -> tuple[Page, float]:
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.set_default_timeout(300_000)
    page.add_init_script(WHEN_READY)
    page.goto(url)
    return page, float(page.wait_for_function("() => window.readyAt").json_value())


def start_and_toggle(browser: Browser, url: str) -> None:
    starts: dict[str, list[float]] = {"bare.html": [], "": []}
    readable = []
    for _ in range(STARTS):
        for path, taken in starts.items():
            page, ready = opened(browser, url + path)
            taken.append(ready)
            readable += [] if path else [page.evaluate("window.readAt")]
            page.close()
    bare, whole = map(median, starts.values())
    page, _ = opened(browser, url + "bare.html")
    ping = median(page.evaluate(TIME_TO_PAINT, ["ping", TOGGLES]))
    page.close()
    page, _ = opened(browser, url)
    page.wait_for_selector(IDLE)
    toggle, explained = (median(page.evaluate(TIME_TO_PAINT, [kind, TOGGLES])) for kind in ("toggle", "explained"))
    page.close()
    rows = [
        ["Bare stock worker ready", f"{bare:.0f} ms", ""],
        ["Nine cases readable", f"{median(readable):.0f} ms", f"{median(readable) / bare:.2f}×"],
        ["Whole page ready", f"{whole:.0f} ms", f"{whole / bare:.2f}×"],
        ["Empty round trip", f"{ping:.0f} ms", ""],
        ["Toggle repainted", f"{toggle:.0f} ms", f"{toggle / ping:.1f}×"],
        ["Toggle with its explanations", f"{explained:.0f} ms", ""],
    ]
    show(f"Medians in Chromium {browser.version}", rows)


def large_suites(browser: Browser, url: str, folder: Path) -> None:
    page, _ = opened(browser, url)
    page.wait_for_selector(IDLE)
    rows = []

    def timed(label: str, action: str, *arguments: object) -> None:
        with Stopwatch() as watch:
            page.evaluate("document.body.dataset.busy = 'true'")
            getattr(page, action)(*arguments)
            page.wait_for_selector(IDLE)
        rows.append([label, f"{watch.seconds:.2f} s"])

    def bring(label: str, files: dict[str, object]) -> None:
        paths = [write_files(folder, files) / name for name in files]
        timed(label, "set_input_files", "#open-files", paths)

    bring(
        "10,000 answers: read and grade",
        dict(zip(("questions.jsonl", "answers.jsonl"), recorded_table(10_000), strict=True)),
    )
    timed("  filter", "select_option", "#show-choice", "failed")
    timed("  next page", "click", "#next-page")
    timed("  freeze", "click", "#freeze")
    timed("  open the review queue", "click", "#tab-review")
    timed("  one review", "click", "[aria-keyshortcuts=P]")
    page.click("#tab-workbench")
    page.goto(url + "#retriever=bm25")
    page.wait_for_selector(IDLE)
    bring(
        "10,000 passages, 1,000 questions: BM25",
        dict(zip(("documents.jsonl", "questions.jsonl"), prose_collection(10_000, 1000, exact=True), strict=True)),
    )
    timed("  change k", "fill", "#k", "3")
    timed("  explain every failure", "click", "text=Find what would fix it")
    rows.append(["  score", page.inner_text("#score")])
    show("Large suites in the page", rows)


def main() -> None:
    stock = {f"stock/{file.name}": file.read_bytes() for file in (ROOT / "static/node_modules/pyodide").iterdir()}
    server = make_server(site_files() | stock | {"bare.html": BARE.encode()}, 0)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/"
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = launch_chromium(playwright)
        start_and_toggle(browser, url)
        large_suites(browser, url, Path(folder))


if __name__ == "__main__":
    main()
