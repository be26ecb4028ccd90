"""`serve` hands the page the local model that the command already has."""

import threading

from tests.support.hub import model_folder
from workflow.cli.commands.serve import bind
from workflow.site.build import site_files


def test_the_page_loads_it_with_no_hub(open_tab, monkeypatch):
    monkeypatch.setenv("STAGECHECK_MODEL_DIR", str(model_folder()))
    with bind(site_files(), 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        open_tab.allowed.append(url)
        bench = open_tab(url=url).view("model")
        bench.page.get_by_role("button", name="Download").first.click()
        bench.shows("The local model is ready.")
        server.shutdown()
