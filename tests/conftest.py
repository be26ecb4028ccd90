import asyncio
import json
import signal
from typing import NamedTuple

import pytest
from hypothesis import settings

from tests.support.assistant_server import AssistantServer
from tests.support.hub import Hub
from tests.support.model_server import ModelServer
from tests.support.page import Tab
from workflow.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")
# A background job starts with Ctrl-C ignored, and would hand that on to the commands under test.
signal.signal(signal.SIGINT, signal.default_int_handler)


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """The command, run in an empty folder and with no key."""
    monkeypatch.chdir(tmp_path)
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.delenv(name, raising=False)

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return Result(status, *capsys.readouterr())

    return run


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("workflow.runtime.retries.FIRST_WAIT_SECONDS", 0.01)
    monkeypatch.setattr("workflow.runtime.retries.PATIENCE_SECONDS", 1.2)
    scripted = ModelServer()
    yield scripted
    scripted.close()


@pytest.fixture
def bot(monkeypatch):
    monkeypatch.setattr("workflow.runtime.retries.FIRST_WAIT_SECONDS", 0.01)
    served = AssistantServer()
    yield served
    served.close()


@pytest.fixture
def tab():
    """The page's Python, on an empty browser."""
    loop = asyncio.new_event_loop()
    yield Tab(loop)
    loop.close()


@pytest.fixture
def hub():
    """The local model's real files, served from loopback."""
    served = Hub()
    yield served
    served.close()


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "browser" or "hub" in item.fixturenames:
            item.add_marker("slow")
