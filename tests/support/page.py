"""The page's Python on CPython, with a host that keeps everything in memory."""

import asyncio
import html
import io
import json
import re
import shlex
import zipfile
from contextlib import chdir, redirect_stderr, redirect_stdout
from urllib.request import urlopen

from app.core import events
from app.features.editor.state.open_form import form_at, unsaved_in
from app.host import OfferedFile
from app.shell.controller import App
from tests.support.builders import as_bytes
from workflow import load_run
from workflow.cli import main
from workflow.runner.local_ports import LocalPorts
from workflow.runtime.local_transport import HttpTransport


class MemoryHost:
    def __init__(self, store=None, site=None):
        self.site = site
        self.store = {} if store is None else store
        self.regions, self.downloads, self.offered, self.url, self.fault = {}, [], [], "", None
        self.post = HttpTransport()
        self.is_model_stored = False

    def patch(self, patch):
        self.regions |= patch.regions
        self.url = self.url if patch.url is None else patch.url

    def download(self, name, media_type, data):
        self.downloads.append(data)
        self.download_name = name

    def allow_silence(self, seconds):
        self.allowed_silence = seconds

    async def read_file(self, file):
        return self.offered[file.id]

    async def fetch(self, path):
        with urlopen(self.site + path) as response:
            return response.read()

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

    async def entailer(self, report):
        entailer = await LocalPorts(on_progress=report).entailer()
        self.is_model_stored = True
        return entailer

    is_search_model_stored = False

    async def embedder(self, report):
        self.is_search_model_stored = True
        return await LocalPorts(on_progress=report).embedder()

    async def has_search_model(self):
        return self.is_search_model_stored

    async def has_model(self):
        return self.is_model_stored

    async def forget_model(self):
        self.is_model_stored = False


class Tab:
    def __init__(self, loop, url="", store=None, site=None):
        self.loop, self.host = loop, MemoryHost(store, site)
        self.app = App(self.host)
        self.state = self.app.state
        loop.run_until_complete(self.app.start(url))
        self.settle()

    def settle(self):
        self.loop.run_until_complete(self.app.settle())
        assert "fault of its own" not in self.host.regions["notice"]
        return self

    def queue(self, action):
        # Through JSON, as the bridge would send it.
        self.loop.call_soon(self.app.dispatch, events.read_action(json.loads(action.json)))
        return self

    def do(self, *actions):
        for action in actions:
            self.queue(action).loop.run_until_complete(asyncio.sleep(0))
            self.settle()
        return self

    def go(self, query):
        return self.do(events.Go(query))

    def freeze(self):
        return self.do(events.Freeze())

    def drop(self, files, action=events.ReceiveFiles, **fields):
        self.host.offered = [as_bytes(content) for content in files.values()]
        offered = [OfferedFile(number, name, len(self.host.offered[number])) for number, name in enumerate(files)]
        return self.do(action(files=offered, **fields))

    def open_form(self, kind, target=""):
        return self.do(events.OpenForm(kind, str(target)))

    def edit(self, **texts):
        for name, text in texts.items():
            state, field = self.state, "recorded.answer" if name == "answer" else name
            self.do(events.ChangeForm(state.workspace.key, state.candidate, state.route.edit, f"field.{field}", text))
        return self

    @property
    def errors(self):
        """What the open form says is wrong, by field."""
        form = form_at(self.state, self.state.route.edit)
        return (form.flaws or {}) | {name: own.error for name, own in unsaved_in(self.state, form).items()}

    def type(self, form, **fields):
        return self.do(*(events.Remember(self.state.own_form(form), name, text) for name, text in fields.items()))

    def accept(self):
        assert self.state.intake.examined.problems == []
        return self.do(events.AcceptFiles())

    def connect(self, url, **fields):
        return self.do(events.ChangeConnection({"endpoint": url, "model": "m", **fields}))

    @property
    def score(self):
        return self.state.run.score

    def reopened(self):
        return Tab(self.loop, self.host.url, self.host.store, self.host.site)

    @property
    def text(self):
        return html.unescape(re.sub("<[^>]+>", "", " ".join(self.host.regions.values())))


def scored_by_the_command(tab, folder):
    """Downloads the suite, and runs the commands that the page shows. Gives the last run, and whether it passed."""
    tab.go("view=suite&edit=").do(events.DownloadSuite())
    shown = re.search(r'id="commands">(.*?)</pre>', tab.host.regions["main"], re.DOTALL)[1]
    folder.mkdir()
    (folder / tab.host.download_name).write_bytes(tab.host.downloads[-1])
    with chdir(folder), redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as errors:
        *making, gating = map(shlex.split, html.unescape(shown).splitlines())
        for command in making:
            if command[0] == "python3":
                zipfile.main(command[3:])
            else:
                assert main(command[1:]) == 0, errors.getvalue()
        return load_run(gating[-1]), main(gating[1:]) == 0
