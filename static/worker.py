"""The worker's entry point: installs the engine from the site itself, then hands over to `app.platform.browser`."""

import gc
import importlib.metadata
import json
import site
import sys
import zipimport
from functools import lru_cache
from pathlib import Path

from pyscript import config, sync

# All code here is in zips. Two private names of the pinned Python's importer save reading those twice.
_IMPORTER = vars(zipimport)
# It unpacks a module once to learn its file name, and again to run it.
_IMPORTER["_get_module_code"] = lru_cache(maxsize=1)(_IMPORTER["_get_module_code"])


async def fetched(name: str) -> Path:
    """A wheel that the page has downloaded meanwhile, as a file."""
    wheel = Path("/tmp", config["wheels"][name].rpartition("/")[2])
    wheel.write_bytes((await sync.host("wheel", json.dumps(name))).value.to_bytes())
    return wheel


async def start(url: str, restarts: int, last_event: int) -> str:
    """Returns why start-up failed, or nothing."""
    try:
        gc.disable()  # Start-up only allocates, so collecting during it is wasted time.
        sync.host("starting", json.dumps(["Installing the engine…", 3]))
        packages = Path(site.getsitepackages()[0])
        # Imported straight from its wheel, which is quicker than unpacking it.
        (await fetched("micropip")).rename(packages / "micropip.zip")
        sys.path.append(str(packages / "micropip.zip"))
        import micropip

        # Nothing is installed in a zip, and micropip would list the whole standard library to make sure.
        vars(importlib.metadata)["FastPath"].zip_children = lambda path: []
        listings = dict(_IMPORTER["_zip_directory_cache"])  # Installing forgets them, though no zip changes.
        await micropip.install([f"emfs:{await fetched(name)}" for name in ("msgspec", "stagecheck")], deps=False)
        _IMPORTER["_zip_directory_cache"].update(listings)
        sync.host("starting", json.dumps(["Running the cases…", 4]))
        sys.path.insert(0, str(packages / "stagecheck/code.zip"))
        from app.platform import browser

        await browser.start(url, restarts, last_event)
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    finally:
        gc.set_threshold(50_000)
        gc.enable()
    return ""


def dispatch(event: str) -> None:
    from app.platform import browser

    browser.dispatch(event)


sync.start = start
sync.dispatch = dispatch
sync.ping = lambda: True
