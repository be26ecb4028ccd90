"""The answer under test, as every check receives it."""

from workflow.assistant.trace import Trace
from workflow.supervision.patterns import Patterns
from workflow.text.terms import searchable, searchable_term


class Submission:
    """An answer with its question, and with what several checks would otherwise each work out."""

    __slots__ = ("_searchable", "abstains", "language", "patterns", "question", "text", "trace")

    def __init__(self, question: str, trace: Trace, language: str, patterns: Patterns) -> None:
        self.question, self.trace, self.language, self.patterns = question, trace, language, patterns
        self.text = trace.answer.text or trace.answer.label or ""
        # The evaluator sets this, since only it knows the suite's refusals.
        self.abstains = False
        self._searchable = ""

    def find(self, terms: list[list[str]]) -> tuple[list[str], list[str]]:
        """The alternatives that the answer has, and the terms of which it has none."""
        self._searchable = self._searchable or searchable(self.text)
        found: list[str] = []
        absent: list[str] = []
        for alternatives in terms:
            known = len(found)
            for term in alternatives:
                if searchable_term(term) in self._searchable:
                    found.append(term)
            if len(found) == known:
                absent.append(" | ".join(alternatives))
        return found, absent
