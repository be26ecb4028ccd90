"""The worker's entry point: installs the engine from the site itself, then hands over to `app.browser`."""

import json

import pyodide_js
from pyscript import config, sync


async def start(url: str, restarts: int) -> str:
    """Returns why start-up failed, or nothing."""
    try:
        sync.host("starting", json.dumps(["Installing the engine…", 3]))
        await pyodide_js.loadPackage("micropip", messageCallback=lambda message: None)
        import micropip

        await micropip.install([config["wheels"][name] for name in ("msgspec", "stagecheck")], deps=False)
        sync.host("starting", json.dumps(["Running the cases…", 4]))
        from app import browser

        await browser.start(url, restarts)
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return ""


def dispatch(event: str) -> None:
    from app import browser

    browser.dispatch(event)


sync.start = start
sync.dispatch = dispatch
sync.ping = lambda: True
