"""The suite that `stagecheck init` writes: small, passing, and made to be overwritten."""

STARTER = {
    "suite.json": """\
{
  "format": 1,
  "name": NAME,
  "language": "english",
  "gate": {"min_pass_rate": 0.9}
}
""",
    "documents/handbook.md": """\
# Handbook

## Returns

You can return a bicycle within 30 days of delivery. Bring the receipt.

## Repairs

The repair workshop opens at 10:00 from Tuesday to Saturday. A puncture repair costs 12 euros.
""",
    "questions.csv": """\
id,question,must_say,must_not_say,unanswerable,sources
returns,Within how many days can I return a bicycle?,30 days,,,handbook.md
workshop,When does the repair workshop open?,10:00 | 10 am,Monday,,handbook.md
puncture,What does a puncture repair cost?,12,free,,handbook.md
insurance,Do you sell theft insurance?,,,true,
""",
}
