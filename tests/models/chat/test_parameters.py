from tests.support.builders import problems_of
from workflow import run


def test_a_parameter_can_be_added_or_dropped(server):
    pairs = ["reasoning_effort=none", "seed=7", "max_completion_tokens="]
    run("routing", endpoint=server.url, model="m", model_param=pairs, cache=None)
    body = server.requests[0]["body"]
    assert (body["reasoning_effort"], body["seed"], "max_completion_tokens" in body) == ("none", 7, False)
    assert "NAME=VALUE" in problems_of(run, "routing", endpoint=server.url, model="m", model_param="seed")[0]


def test_azure_s_version_is_the_one_query_that_an_endpoint_may_have(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "0123456789")
    run("routing", endpoint=f"{server.url}/chat/completions?api-version=2024-10-21", model="m", cache=None)
    request = server.requests[0]
    assert request["path"] == "/v1/chat/completions?api-version=2024-10-21"
    assert {name.lower(): value for name, value in request["headers"].items()}["api-key"] == "0123456789"
    assert "a query" in problems_of(run, "routing", endpoint=f"{server.url}?key=1", model="m")[0]
