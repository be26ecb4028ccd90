import json
from pathlib import Path

from workflow import run

STORE = """([name, text]) => import("./static/storage.js")
    .then(storage => storage.write({ put: [name], remove: [] }, [new TextEncoder().encode(text)]))"""


def test_two_tabs_see_and_keep_each_other_s_runs(open_tab):
    first, second = open_tab(), open_tab("#k=1")
    first.press("Freeze run")
    second.has_frozen(1)
    for bench in (first, second):
        bench.page.evaluate(
            "() => setTimeout(() => [1, 2].forEach(() => document.getElementById('freeze').click()), 300)"
        )
    for bench in (first, second):
        assert sorted(own["settings"]["k"] for own in bench.has_frozen(5).exported()) == [1, 1, 2, 2, 2]


def test_a_worker_killed_mid_run_is_restarted_from_stored_state(open_tab):
    bench = open_tab("#suite=routing").press("Freeze run").set("Answered by", "python")
    bench.set("Python", "import asyncio\nasync def assistant(task):\n    await asyncio.sleep(9)").page.get_by_role(
        "button", name="Run my function"
    ).click()
    bench.shows("Cancel", "#job").page.evaluate("() => document.querySelector('script[type=py]').xworker.terminate()")
    bench.shows("Python stopped and was restarted").has_frozen(1).set("Answered by", "candidate.json").shows(
        "5 of 6", "#score"
    )
    assert bench.page.locator("#job").inner_text() == ""


def test_a_hung_worker_can_be_restarted(open_tab):
    bench = open_tab("#suite=routing&candidate=python")
    bench.set("Python", "async def assistant(task):\n    while True: pass").page.get_by_role(
        "button", name="Run my function"
    ).click()
    bench.shows("Python is busy").press("Restart").set("Answered by", "rules.json").shows("4 of 6", "#score")


def test_a_tab_closed_mid_save_leaves_all_of_it_or_none(open_tab):
    bench = open_tab().press("Freeze run")
    bench.page.evaluate(
        """() => {
            const put = IDBObjectStore.prototype.put;
            // Keeps the transaction open after its first record, and never writes the rest.
            IDBObjectStore.prototype.put = function (...given) {
                IDBObjectStore.prototype.put = () => {};
                const hold = () => { this.get("").onsuccess = hold; document.title = "saving"; };
                put.apply(this, given).onsuccess = hold;
            };
        }"""
    )
    bench.drop(
        {"runs.json": {"format": 1, "runs": [json.loads(run("campus", k=k).to_json()) for k in (1, 3)]}}, wait=False
    )
    bench.page.wait_for_function("() => document.title === 'saving'")
    bench.page.close()
    assert [own["settings"]["k"] for own in open_tab().has_frozen(1).exported()] == [2]


def test_full_storage_is_reported_and_export_still_works(open_tab):
    bench = open_tab()
    bench.press("Freeze run").page.evaluate(
        "() => { IDBObjectStore.prototype.put = () => { throw new DOMException('', 'QuotaExceededError') } }"
    )
    bench.set("Tools", True).press("Freeze run").shows("Browser storage is full or unavailable (it is full)").shows(
        "not stored"
    )
    assert [own["totals"]["passed"] for own in bench.exported()] == [7, 9]
    bench.reload().has_frozen(1)


def test_the_page_works_without_storage(context, open_tab):
    context.add_init_script(
        "IDBFactory.prototype.open = () => { throw new DOMException('Access denied', 'SecurityError') }"
    )
    bench = open_tab().shows("Access denied").press("Freeze run")
    assert len(bench.exported()) == 1
    bench.errors.remove("Access denied")  # PyScript opens a database of its own, and logs the refusal.


def test_a_damaged_or_newer_run_among_good_ones_is_kept_as_it_is(bench):
    newer = json.dumps({"format": 2, "anything": True})
    bench.press("Freeze run")
    for record in (["run/0", newer], ["run/1", '{"format": 1, "tot']):
        bench.page.evaluate(STORE, record)
    bench.reload().has_frozen(3).shows("it has format 2").press("Freeze run")
    assert (len(bench.exported()), bench.download("Save as it is").decode()) == (2, newer)


def test_a_failed_start_says_why(open_tab, own_site):
    open_tab.allowed.append(own_site.url)
    for pattern in ("msgspec-*.whl", "pyodide.asm.wasm"):
        next(own_site.folder.rglob(pattern)).unlink()
        bench = (
            open_tab(url=own_site.url, wait=False)
            .shows("Stagecheck could not start", "#engine")
            .shows(pattern[:7], "#engine")
        )
        bench.page.close()
        bench.errors.clear()


def test_it_works_offline_and_a_new_build_replaces_the_cached_one(open_tab, own_site, monkeypatch, cli):
    open_tab.allowed.append(own_site.url)
    bench = open_tab(url=own_site.url).press("Freeze run")
    bench.page.wait_for_function("() => navigator.serviceWorker.controller")

    original = Path.read_bytes
    monkeypatch.setattr(
        Path,
        "read_bytes",
        lambda path: (
            original(path).replace(b"<title>Stagecheck", b"<title>Newer")
            if path.name == "index.html"
            else original(path)
        ),
    )
    assert cli("build", own_site.folder).status == 0
    bench.page.evaluate("() => navigator.serviceWorker.getRegistration().then(own => own.update()).then(() => null)")
    bench.page.wait_for_selector("#update:visible")
    assert bench.reload().page.title() == "Newer" and len(bench.page.evaluate("caches.keys()")) == 1

    own_site.close()
    bench.reload().has_frozen(1).set("Tools", True).shows("9 of 9", "#score").view("diagnose").shows(
        "Refuse everything"
    )
