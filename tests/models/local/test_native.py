"""The real model on CPython, and how its files are obtained."""

import hashlib
import os
import sys

import pytest

from tests.support.hub import model_folder
from tests.support.pairs import AWKWARD, CONTRADICTED, ENTAILED, UNRELATED
from workflow import InputError
from workflow.models.local.download import cache_folder, obtain
from workflow.models.local.model import DOWNLOAD_MB, FILES, GRAPH, MOST_TOKENS, TOKENIZER, WEIGHTS
from workflow.models.local.native import join
from workflow.runner.local_ports import LocalPorts, complete
from workflow.runtime.progress import finish

pytestmark = pytest.mark.slow


def infer(pairs, **options):
    return complete(complete(LocalPorts(**options).entailer()).infer(pairs))


@pytest.fixture
def new_machine(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_ENDPOINT", hub.url + "/")
    monkeypatch.delenv("STAGECHECK_MODEL_DIR", raising=False)
    yield hub
    (cache_folder() / WEIGHTS.name).unlink(missing_ok=True)


def test_obvious_pairs():
    entailed, contradicted, unrelated = infer([ENTAILED, CONTRADICTED, UNRELATED])
    assert entailed.entails > 0.9
    assert contradicted.contradicts > 0.9
    assert sum(unrelated) < 0.2


def test_any_text_is_read_and_no_pair_depends_on_another():
    pairs = [ENTAILED, *AWKWARD]
    together = infer(pairs)
    assert together == [infer([pair])[0] for pair in pairs]
    assert all(0 <= sum(inference) <= 1.0001 for inference in together)
    assert infer([]) == []


@pytest.mark.parametrize(
    ("lengths", "kept"), [((5, 6), (5, 6)), ((900, 10), (243, 10)), ((10, 900), (10, 243)), ((900, 900), (127, 126))]
)
def test_the_longer_text_is_cut(lengths, kept):
    ids = join([7] * lengths[0], [8] * lengths[1])
    assert (ids.count(7), ids.count(8)) == kept
    assert len(ids) <= MOST_TOKENS


def test_the_graph_holds_no_weights_and_no_paths():
    assert GRAPH.stat().st_size < 1_000_000
    assert b".py" not in GRAPH.read_bytes()


def test_it_is_announced_downloaded_once_and_not_hashed_again(new_machine, monkeypatch):
    said, steps = [], []
    infer([], on_notice=lambda text: said.append((text, len(new_machine.asked))), on_progress=steps.append)
    assert [(f"{DOWNLOAD_MB} MB" in text, asked) for text, asked in said] == [(True, 0)]
    assert steps[-1].done == steps[-1].total == DOWNLOAD_MB
    monkeypatch.delattr(hashlib, "file_digest")
    assert infer([ENTAILED], on_notice=pytest.fail)[0].entails > 0.9
    assert new_machine.asked == [TOKENIZER.name, WEIGHTS.name]


@pytest.mark.parametrize("fault", [404, 503, "cut", "wrong"])
def test_a_failed_download_says_what_to_do_and_leaves_nothing(new_machine, fault):
    new_machine.faults[TOKENIZER.name] = fault
    with pytest.raises(InputError, match=r"tokenizer\.json could not be downloaded.*STAGECHECK_MODEL_DIR"):
        infer([])
    assert list(cache_folder().iterdir()) == []


def test_an_interrupted_download_leaves_nothing_and_old_drafts_go(new_machine):
    cache_folder().mkdir(parents=True)
    (cache_folder() / "killed.part").touch()
    os.utime(cache_folder() / "killed.part", (0, 0))
    steps = obtain(None, print)
    next(steps)
    steps.close()
    assert list(cache_folder().iterdir()) == []


def test_a_damaged_file_in_the_cache_is_downloaded_again(new_machine):
    (finish(obtain(None, print)) / TOKENIZER.name).write_bytes(bytes(TOKENIZER.size))
    finish(obtain(None, print))
    assert new_machine.asked == [TOKENIZER.name, WEIGHTS.name, TOKENIZER.name]


def test_a_cache_that_cannot_be_written(new_machine, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    with monkeypatch.context() as changed, pytest.raises(InputError, match="XDG_CACHE_HOME"):
        changed.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
        infer([])


def test_a_chosen_folder_may_hold_links_as_the_hubs_own_cache_does(tmp_path):
    for file in FILES:
        (tmp_path / file.name).symlink_to(model_folder() / file.name)
    assert infer([ENTAILED], model_folder=tmp_path)[0].entails > 0.9


def test_a_chosen_folder_is_checked_and_never_filled(new_machine, tmp_path, monkeypatch):
    monkeypatch.setenv("STAGECHECK_MODEL_DIR", str(tmp_path))
    with pytest.raises(InputError, match=r"tokenizer\.json: .* is missing\. Download it from https"):
        infer([])
    (tmp_path / TOKENIZER.name).write_bytes(bytes(TOKENIZER.size))
    with pytest.raises(InputError, match="is damaged, or belongs to another model"):
        infer([])
    assert new_machine.asked == []


def test_without_the_extra_nothing_is_downloaded(new_machine, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InputError, match="pip install onnxruntime tokenizers"):
        infer([])
    assert new_machine.asked == []


def test_offline_nothing_is_asked_for(new_machine, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(InputError, match="HF_HUB_OFFLINE is set"):
        infer([])
    assert new_machine.asked == []


def test_a_token_goes_to_the_hub(new_machine, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_secret")
    new_machine.faults[TOKENIZER.name] = 404
    with pytest.raises(InputError):
        infer([])
    assert new_machine.authorization == "Bearer hf_secret"
