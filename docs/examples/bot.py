"""A practice bot with no model: it answers with the passages that share most words with the question."""

import re
from pathlib import Path

HANDBOOK = Path(__file__).parent / "bikes/documents/handbook.md"
PASSAGES = [line for line in HANDBOOK.read_text("utf-8").splitlines() if line and not line.startswith("#")]


def words(text):
    return set(re.findall(r"\w+", text.lower()))


def answer(task):
    k = task["params"].get("k", 1)
    ranked = sorted(PASSAGES, key=lambda passage: -len(words(passage) & words(task["question"])))
    return {"answer": " ".join(ranked[:k]), "contexts": ranked[:k]}
