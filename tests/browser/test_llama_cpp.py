"""A real server answers a suite. The model is far too weak to be right, so nothing is asserted about its words."""

import json
import os
import socket
import subprocess
import sys
import time
import urllib.request

import pytest

from tests.support.tiny_model import write_gguf

pytestmark = pytest.mark.skipif(
    not os.environ.get("STAGECHECK_LLAMA"), reason="opt in with STAGECHECK_LLAMA=1; docs/models.md says how"
)
KEY = "local-test-key"


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    model = tmp_path_factory.mktemp("model") / "tiny.gguf"
    write_gguf(model)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [
        "llama-server",
        "--model",
        model,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--api-key",
        KEY,
        "--ctx-size",
        "4096",
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            for _ in range(240):
                assert server.poll() is None, "llama-server stopped"
                try:
                    urllib.request.urlopen(f"http://127.0.0.1:{port}/health").close()
                    break
                except OSError:
                    time.sleep(0.5)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


def assert_answered(run):
    assert (run["spending"]["calls"], run["spending"]["failed"]) == (6, 0) and run["cost"]["tokens_in"] > 0
    assert all(case["trace"]["turns"][0]["text"] for case in run["cases"])
    assert not any(case["outcome"] != "failed" for case in run["cases"] if "error" in case["trace"]["answer"])


@pytest.mark.parametrize("protocol", ["openai", "anthropic"])
def test_from_the_command(endpoint, protocol, tmp_path):
    def stagecheck(key, *arguments):
        command = [
            sys.executable,
            "-m",
            "workflow",
            *arguments,
            "--endpoint",
            endpoint,
            "--model",
            "tiny",
            "--protocol",
            protocol,
        ]
        return subprocess.run(
            command,
            cwd=tmp_path,
            env=os.environ | {f"{protocol.upper()}_API_KEY": key},
            capture_output=True,
            text=True,
            check=False,
        )

    assert "refused the key" in stagecheck("wrong-test-key", "connect").stderr
    assert_answered(json.loads(stagecheck(KEY, "run", "routing", "--max-reply-tokens", "24", "--json").stdout))


@pytest.mark.parametrize("protocol", ["openai", "anthropic"])
def test_from_the_page(endpoint, protocol, open_tab):
    open_tab.allowed.append(endpoint)
    bench = (
        open_tab("#suite=routing&view=model")
        .set("Endpoint", endpoint)
        .set("Protocol", protocol)
        .set("Model name", "tiny")
        .set("Key", KEY)
    )
    bench.set("Longest reply (tokens)", 24).press("Start the run").shows("of 6", "#score").press("Freeze run")
    assert_answered(bench.exported()[0])
