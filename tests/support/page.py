"""The page's Python on CPython, with a host that keeps everything in memory."""

import asyncio
import html
import re

from app.controller import App
from app.host import Event, OfferedFile
from tests.support.builders import as_bytes
from workflow.models.local import HttpTransport


class MemoryHost:
    def __init__(self, store=None):
        self.store = {} if store is None else store
        self.regions, self.downloads, self.offered, self.url, self.fault = {}, [], [], "", None
        self.post = HttpTransport()

    def patch(self, patch):
        self.regions |= patch.regions
        self.url = self.url if patch.url is None else patch.url

    def download(self, name, media_type, data):
        self.downloads.append(data)

    async def read_file(self, file):
        return self.offered[file.id]

    async def keys(self, prefix):
        return list(await self.read(prefix))

    async def read(self, prefix):
        await asyncio.sleep(0)
        return {key: self.store[key] for key in sorted(self.store) if key.startswith(prefix)}

    async def write(self, put, remove=(), guard=None):
        await asyncio.sleep(0)
        if self.fault:
            raise OSError(self.fault)
        if guard and self.store.get(guard[0], b"").decode() != guard[1]:
            return False
        for key in remove:
            self.store.pop(key, None)
        self.store.update(put)
        return True

    async def install(self, module):
        return False


class Tab:
    def __init__(self, loop, url="", store=None):
        self.loop, self.host = loop, MemoryHost(store)
        self.app = App(self.host)
        self.state = self.app.state
        loop.run_until_complete(self.app.start(url))
        self.settle()

    def settle(self):
        self.loop.run_until_complete(self.app.settle())
        assert "fault of its own" not in self.host.regions["notice"]
        return self

    def queue(self, action, arg="", **rest):
        self.loop.call_soon(self.app.dispatch, Event(action, arg=arg, **rest))
        return self

    def do(self, action, arg="", **rest):
        self.queue(action, arg, **rest).loop.run_until_complete(asyncio.sleep(0))
        return self.settle()

    def go(self, query):
        return self.do("navigation.go", query)

    def drop(self, files, action="files.receive", arg=""):
        self.host.offered = [as_bytes(content) for content in files.values()]
        return self.do(
            action, arg, files=[OfferedFile(n, name, len(self.host.offered[n])) for n, name in enumerate(files)]
        )

    def edit(self, **fields):
        return self.do(
            "editor.change",
            f"{self.state.draft.kind}:{self.state.draft.target}",
            fields={f"field.{name}": text for name, text in fields.items()},
        )

    def reopened(self):
        return Tab(self.loop, self.host.url, self.host.store)

    @property
    def text(self):
        return html.unescape(re.sub("<[^>]+>", "", " ".join(self.host.regions.values())))
