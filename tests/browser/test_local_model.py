"""The real entailment model in Chromium."""

import json

import pytest

from app.core import events
from tests.browser.conftest import without_python
from tests.support.pairs import AWKWARD, CONTRADICTED, ENTAILED, UNRELATED
from workflow.models.local.model import DOWNLOAD_MB, FILES, TOKENIZER, WEIGHTS, tidy
from workflow.runner.local_ports import LocalPorts, complete
from workflow.site.build import MARKER

READY = "The local model is ready."


def send(tab, action):
    tab.page.evaluate(
        """action => {
            const button = document.body.appendChild(document.createElement("button"));
            button.dataset.click = action;
            button.click();
            button.remove();
        }""",
        action.json,
    )
    return tab


def load(tab):
    return send(tab, events.LoadModel()).idle()


def ask(tab, name, **arguments):
    return tab.page.evaluate("async ask => (await import('./static/model.js')).model(ask)", {"ask": name, **arguments})


def choose(tab, *paths):
    picker = tab.page.evaluate_handle(
        """() => {
            document.body.insertAdjacentHTML("beforeend", "<input type=file multiple data-model-files>");
            return document.body.lastElementChild;
        }"""
    )
    picker.as_element().set_input_files(paths)
    return tab.idle()


def cached(tab):
    return tab.page.evaluate(
        """async () => {
            await navigator.serviceWorker.ready;
            const keys = await Promise.all((await caches.keys()).map(async name => (await caches.open(name)).keys()));
            return keys.flat().map(request => request.url);
        }"""
    )


def forgive_failed_requests(tab):
    tab.errors[:] = [error for error in tab.errors if "Failed to load resource" not in error]


def test_start_up_fetches_none_of_it_even_when_slow(context, page_hub, open_tab):
    requests = []
    context.on("request", lambda request: requests.append(request.url))
    release = without_python(context)
    # A slow start has the page look for a missing file.
    with context.expect_event("request", lambda request: request.method == "HEAD" and "worker.py" in request.url):
        tab = open_tab(wait=False)
    release()
    assert ask(tab.idle(), "has") is False
    assert [url for url in cached(tab) + requests if "entailment" in url] == []
    assert page_hub.asked == []


def test_it_agrees_with_the_command_and_then_works_offline(open_tab, own_site, hub):
    own_site.use_hub(hub.url)
    open_tab.allowed += [own_site.url, hub.url]
    tab = load(open_tab(url=own_site.url)).shows(READY)
    pairs = [ENTAILED, CONTRADICTED, UNRELATED, *AWKWARD]
    native = complete(complete(LocalPorts().entailer()).infer(pairs))
    in_page = ask(tab, "infer", inputs=[list(tidy(pair)) for pair in pairs])
    assert in_page == [pytest.approx(list(inference), abs=1e-4) for inference in native]

    on_demand = json.loads((own_site.folder / MARKER).read_text())["on_demand"]
    assert {own_site.url + path for path in on_demand} <= set(cached(tab))
    own_site.close()
    assert ask(tab.reload(), "has") is True
    load(tab).shows(READY)
    assert hub.asked == [TOKENIZER.name, WEIGHTS.name]

    send(tab, events.ForgetModel()).shows("is removed")
    assert ask(tab, "has") is False
    forgive_failed_requests(tab)


def test_a_download_can_fail_or_be_cancelled_and_is_then_not_used(page_hub, open_tab):
    bench = open_tab()
    for fault, reason in [(404, "HTTP 404"), ("cut", "connection broke"), ("wrong", "another file")]:
        page_hub.faults = {TOKENIZER.name: fault}
        load(bench).shows(reason, "#notice").shows("Check the connection and try again", "#notice")
    page_hub.faults = {WEIGHTS.name: "stall"}
    send(bench, events.LoadModel()).shows(f"12 of {DOWNLOAD_MB}", "#job").press("Cancel")
    assert page_hub.hung_up.wait(20)
    assert ask(bench, "has") is False
    page_hub.faults = {}
    load(bench).shows(READY)
    forgive_failed_requests(bench)


def test_chosen_files_are_checked_and_work_even_with_storage_full(page_hub, open_tab, context, site, tmp_path):
    bench = open_tab()
    (tmp_path / TOKENIZER.name).write_bytes(bytes(TOKENIZER.size))
    choose(bench, tmp_path / TOKENIZER.name).shows("tokenizer.json is damaged", "#notice")
    choose(bench, page_hub.folder / TOKENIZER.name).shows("model.safetensors is missing", "#notice")
    assert ask(bench, "has") is False

    quota = {"origin": site.url.removesuffix("/team/workbench/"), "quotaSize": 100_000_000}
    context.new_cdp_session(bench.page).send("Storage.overrideQuotaForOrigin", quota)
    choose(bench, *(page_hub.folder / file.name for file in FILES)).shows("files are in place", "#notice")
    assert ask(bench, "has") is True
    load(bench).shows(READY)
    assert page_hub.asked == []
    assert ask(bench.reload(), "has") is False
