"""Prints what a new visitor sees first, as JSON. The site is built with it, to be shown while Python loads."""

import asyncio
import json
from collections.abc import Mapping
from typing import cast

from app.host import Host, Patch
from app.shell.controller import App


class _NewBrowser:
    """As much of a host as starting needs: nothing is stored."""

    def __init__(self) -> None:
        self.patches: list[Patch] = []

    def patch(self, patch: Patch) -> None:
        self.patches.append(patch)

    async def keys(self, prefix: str) -> list[str]:
        return []

    async def read(self, prefix: str) -> dict[str, bytes]:
        return {}

    async def write(self, put: Mapping[str, bytes], *others: object) -> bool:
        return True


async def first_screen() -> dict[str, str]:
    """The regions, as the page paints them once it has the score."""
    browser = _NewBrowser()
    app = App(cast(Host, browser))
    await app.start("")
    await app.settle()
    if app.state.live_run is None:
        raise RuntimeError(f"The first suite did not run: {app.state.notice}")
    regions: dict[str, str] = {}
    for patch in browser.patches:
        regions |= patch.regions
        if 'id="score"' in regions["main"]:
            break
    return regions | {"job": ""}


if __name__ == "__main__":
    print(json.dumps(asyncio.run(first_screen())))
