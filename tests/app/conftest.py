import asyncio

import pytest

from tests.support.page import Tab


@pytest.fixture
def tab():
    loop = asyncio.new_event_loop()
    yield Tab(loop)
    loop.close()
