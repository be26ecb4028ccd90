"""A small suite about prose, whose questions share few words with their passages."""

import json

HANDBOOK = """# Shop

## Returns
Unworn items can be sent back within 30 days of purchase. The money is back in your account within a week.

## Delivery
Parcels leave our warehouse every weekday. Shipping is free on orders above 50 euros.

## Animals
Dogs are welcome in the shop if they are kept on a lead.

## Hours
The doors open at nine and close at six. On Sundays the shop is shut.

## Repairs
The workshop mends a punctured tyre for 12 euros, while you wait.
"""
CASES = [
    ("May I bring my puppy along?", "lead", "Dogs are welcome in the shop if they are kept on a lead."),
    ("My bicycle has a flat. Price to fix?", "12", "The workshop mends a punctured tyre for 12 euros, while you wait."),
    ("When is shipping free?", "50", "Shipping is free on orders above 50 euros."),
    ("When do the doors open?", "nine", "The doors open at nine and close at six."),
]
QUESTIONS = "\n".join(
    json.dumps({"question": question, "must_say": term, "source_quotes": [quote]}) for question, term, quote in CASES
)
FILES = {"documents/handbook.md": HANDBOOK, "questions.jsonl": QUESTIONS}


def sums(number, held_out=0):
    """A table of questions that are their own answers."""
    rows = [f"Say {n},{n},{'test' if n >= number else ''}" for n in range(number + held_out)]
    return "\n".join(["question,must_say,split", *rows])


def counting(task):
    """Right on the first k questions."""
    number = int(task["question"].split()[1])
    return {"answer": str(number) if number < task["params"].get("k", 0) else "no idea"}
