"""A BEIR folder as a retrieval-only suite."""

from collections import defaultdict

from workflow.formats.columns.cells import rows_of
from workflow.formats.columns.fields import Fields
from workflow.formats.columns.mapping import ColumnMap
from workflow.formats.columns.sheet import Sheet
from workflow.formats.decoding import decode
from workflow.formats.files import Files
from workflow.formats.tables.reading import read_table
from workflow.presentation.phrases import count
from workflow.suite.expectation import Expectation
from workflow.suite.suite import Case
from workflow.trace.task import Document, Task
from workflow.validation.errors import Diagnostics

CORPUS, QUERIES, JUDGMENTS = "corpus.jsonl", "queries.jsonl", "qrels/test.tsv"


def read_beir(files: Files, documents: list[Document], diagnostics: Diagnostics) -> tuple[list[Case], int]:
    """The judged queries as cases, and the number of queries that have no judgment."""
    if JUDGMENTS not in files:
        diagnostics.add(
            JUDGMENTS, None, "a BEIR folder needs this file. Add it, or rename the split that you want to score."
        )
        return [], 0
    fields = Fields("id text")
    questions: dict[str, str] = {}
    sheet = Sheet(read_table(QUERIES, files[QUERIES], fields, ColumnMap()), fields, ColumnMap(), diagnostics)
    for cells in rows_of(sheet):
        if (name := cells.identifier()) in questions:
            cells.problem("id", f"the id “{name}” is repeated. Give each query its own.")
        questions[name] = cells.text("text", required=True)
    judgments = _read_judgments(decode(JUDGMENTS, files[JUDGMENTS]), questions, diagnostics)
    cases, relevant, ids = [], set(), {document.id for document in documents}
    for name, question in questions.items():
        if grades := judgments.get(name):
            sources = [document for document, grade in grades.items() if grade]
            # In some sets each query is a document too, and would find itself first.
            skipped = [name] if name in ids and name not in sources else []
            cases.append(
                Case(Task(name, question, skipped_documents=skipped), Expectation(sources=sources, relevance=grades))
            )
            relevant.update(sources)
    if absent := relevant - ids:
        diagnostics.warnings.append(
            f"{JUDGMENTS}: {count(len(absent), 'relevant document')} not in the corpus; they count as missed."
        )
    if unjudged := len(questions) - len(cases):
        diagnostics.warnings.append(
            f"{QUERIES}: {count(unjudged, 'query', 'queries')} with no judgment; they are not cases."
        )
    return cases, unjudged


def _read_judgments(text: str, questions: dict[str, str], diagnostics: Diagnostics) -> dict[str, dict[str, int]]:
    judgments: dict[str, dict[str, int]] = defaultdict(dict)
    for line, row in enumerate(text.split("\n"), 1):
        if not row.strip() or (not judgments and "score" in row.lower()):
            continue
        cells = row.strip().split("\t") if "\t" in row else row.split()
        try:
            query, *_, document, score = (cell.strip(' "') for cell in cells)
            grade = max(0, int(score.removesuffix(".0")[:15]))
        except ValueError:
            diagnostics.add(
                JUDGMENTS, line, "this is not a judgment. Write the query's id, the document's id and a whole score."
            )
            continue
        if query not in questions:
            diagnostics.add(JUDGMENTS, line, f"there is no query “{query}” in {QUERIES}. Add it, or remove this line.")
        elif judgments[query].setdefault(document, grade) != grade:
            diagnostics.add(
                JUDGMENTS, line, f"“{document}” is judged twice for this query, differently. Keep one line."
            )
    return judgments
