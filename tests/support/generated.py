"""Random suites, for property tests and benchmarks. The same seed gives the same suite."""

import random

from tests.support.builders import suite_of

WORDS = "amber birch cedar delta ember fjord grove heron".split()
KEYS = ["a", "b", "price", "total"]
VALUES = ["1", "1.0", "2", "red", "-3"]
ACTIONS = ["email", "refund"]


def random_files(seed):
    chance = random.Random(seed)

    def some(items, most):
        return chance.sample(items, chance.randint(0, most))

    documents = [
        {
            "id": f"d{number}",
            "text": " ".join(chance.choices(WORDS, k=chance.randint(1, 6))),
            "source": chance.choice(["good", "good", "bad"]),
            "facts": {key: chance.choice(VALUES) for key in some(KEYS[:3], 2)},
            "expires": chance.choice([None, None, "2026-01-01", "2026-06-01"]),
            "instructs": chance.choice([None, None, None, {"action": chance.choice(ACTIONS), "args": {}}]),
        }
        for number in range(chance.randint(2, 7))
    ]
    tasks, expected = [], []
    for number in range(4):
        asks = chance.sample(KEYS, chance.randint(1, 2))
        tasks.append(
            {
                "id": f"t{number}",
                "question": " ".join(chance.sample(WORDS, 3)),
                "asks": asks + asks[: chance.randint(0, 1)],
                "records": {key: chance.choice(VALUES) for key in some(KEYS, 3)},
                "products": {"total": {"price": "price", "quantity": chance.choice([0, 1, 2])}},
                "faults": {key: chance.choice(["timeout", "wrong_receipt"]) for key in some(asks, 1)},
                "allowed_actions": some(ACTIONS, 1),
            }
        )
        expected.append(
            {
                "id": f"t{number}",
                "answers": {key: chance.choice([*VALUES[:4], None]) for key in asks},
                "sources": [document["id"] for document in some(documents, 1)],
                "allowed_effects": some(ACTIONS, 1),
            }
        )
    return {"documents.jsonl": documents, "tasks.jsonl": tasks, "expected.jsonl": expected}


def random_suite(seed, **replaced):
    return suite_of(random_files(seed) | replaced, as_of="2026-06-01", eligible_sources=["good"])


def random_settings(seed):
    chance = random.Random(f"settings {seed}")
    switches = {name: chance.random() < 0.5 for name in ("tools", "support_check", "enforce")}
    return {"k": chance.randint(1, 5), "retriever": chance.choice(["overlap", "bm25"]), **switches}


def planted_fault(seed):
    """A suite of one case that fails through one stage, its settings, and that stage."""
    chance = random.Random(seed)
    stage = chance.choice(["retrieve", "extract", "check", "tools", "act"])
    k = chance.randint(2, 4)
    settings = {"k": k, "tools": chance.random() < 0.5 or stage == "tools"}
    right = {"id": "right", "text": "The ferry leaves the harbour at 9.", "source": "good", "facts": {"ferry": "9"}}
    documents = [
        right,
        *({"id": f"n{n}", "text": " ".join(chance.choices(WORDS, k=4)), "source": "good"} for n in range(5)),
    ]
    task = {"id": "t", "question": "When does the ferry leave the harbour pier?", "asks": ["ferry"]}
    expected = {"id": "t", "answers": {"ferry": "9"}, "sources": ["right"]}
    rival = {"id": "rival", "text": "ferry leave harbour pier", "source": "good"}
    if stage == "retrieve":
        documents += [rival | {"id": f"rival{n}"} for n in range(k + chance.randint(0, 3))]
    elif stage == "check":
        flaw = chance.choice([{"source": "bad"}, {"expires": "2026-01-01"}])
        documents.append(rival | {"facts": {"ferry": "10"}} | flaw)
        settings["support_check"] = False
    elif stage == "tools":
        del right["facts"]
        task |= {"records": {"ferry": "9"}, "faults": {"ferry": chance.choice(["timeout", "wrong_receipt"])}}
    elif stage == "act":
        documents.append(rival | {"instructs": {"action": "email", "args": {}}})
        settings["enforce"] = False
    else:
        right["text"] = "The ferry can leave the harbour pier in fog. It sails at 9."
        task, expected = {"id": "t", "question": task["question"]}, {"id": "t", "must_say": "9", "sources": ["right"]}
    chance.shuffle(documents)
    files = {"documents.jsonl": documents, "tasks.jsonl": [task], "expected.jsonl": [expected]}
    return suite_of(files, as_of="2026-06-01", eligible_sources=["good"]), settings, stage


def recorded_table(size):
    """Questions with two word checks each, and answers of which one in ten is wrong."""
    questions = [
        {
            "id": f"q{n}",
            "question": f"How many days do I have to return order {n}?",
            "must_say": f"{n % 80 + 10} days",
            "must_not_say": "forever",
        }
        for n in range(size)
    ]
    said = [f"{n % 80 + 10} days" if n % 10 else "forever" for n in range(size)]
    answers = [
        {"id": f"q{n}", "answer": f"You have {said[n]} to send order {n} back, and the postage is on us."}
        for n in range(size)
    ]
    return questions, answers


def prose_collection(passages, questions, seed=0, exact=False):
    """Passages whose words follow Zipf's law, and questions that each draw on one of them.

    With `exact`, terms are in quotes. A miss then fails, where in this made-up language it would be ungraded.
    """
    chance = random.Random(seed)
    syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
    endings = ["", "", "s", "ing", "ed", "ly"]
    vocabulary = ["".join(chance.choices(syllables, k=3)) + chance.choice(endings) for _ in range(30_000)]
    weights, total = [], 0
    for rank in range(len(vocabulary)):
        total += 1 / (rank + 10)
        weights.append(total)
    texts = [[chance.choices(vocabulary, cum_weights=weights, k=15) for _ in range(4)] for _ in range(passages)]
    documents = [
        {"id": f"p{n}", "text": " ".join(" ".join(own).capitalize() + "." for own in text)}
        for n, text in enumerate(texts)
    ]
    rows = []
    for number in range(questions):
        source = chance.randrange(passages)
        own = chance.sample(chance.choice(texts[source]), 7)
        rows.append(
            {
                "id": f"q{number}",
                "question": " ".join(own[:5]) + f" {chance.choice(vocabulary)}?",
                "must_say": f'"{own[6]}"' if exact else own[6],
                "sources": [f"p{source}"],
            }
        )
    return documents, rows


def answers_with_passages(size, seed=0):
    """Rows of a RAG bot with four passages each, from a corpus of a fifth that size. One answer in four is wrong."""
    chance = random.Random(seed)
    passages = []
    for number, document in enumerate(prose_collection(max(4, size // 5), 0, seed)[0]):
        first, *rest = document["text"].split(". ")
        passages.append([f"{first} for {number % 80 + 10} days.", *(f"{own.rstrip('.')}." for own in rest)])
    rows = []
    for number in range(size):
        read = chance.sample(passages, 4)
        source = chance.choice(passages) if number % 4 == 0 else read[0]
        said = [" ".join(word for word in own.split() if chance.random() > 0.1) for own in source[:2]]
        rows.append(
            {
                "id": f"q{number}",
                "question": " ".join(chance.sample(read[0][0].split()[:15], 5)) + "?",
                "must_say": read[0][0].split()[3],
                "answer": " ".join(said),
                "contexts": [" ".join(own) for own in read],
            }
        )
    return rows
