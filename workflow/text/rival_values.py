"""An answer with several figures may give the wanted one to another thing than the question asks about."""

import re

from workflow.text.disagreement import Disagreement, is_same
from workflow.text.statement import Word, read_statement
from workflow.text.values.comparing import Asked
from workflow.text.values.kinds import Quantity

_CLAUSE_END = re.compile(r"[.;!?,](?:\s|$)|\n|\s(?:and|but|while|whereas)\s")


def given_to_another(
    wanted: list[Word], answer: str, question: list[Word], asked: Asked, language: str
) -> Disagreement | None:
    """ "A small cake is $40 and a large one is $60" has $40, but not for the large cake."""
    values = [word for word in wanted if word.token.value]
    if len(values) != 1:
        return None
    subject = {word.stem for word in question if word.is_telling}
    beside_it: set[str] = set()
    rivals: list[tuple[Word, set[str]]] = []
    for clause in _CLAUSE_END.split(answer):
        words = read_statement(clause, language)
        about = subject & {word.stem for word in words}
        alike = [word for word in words if word.stem not in subject and _is_alike(values[0], word)]
        if any(word.token.value and is_same(values[0], word, asked) is not False for word in words):
            beside_it |= about
        elif alike:
            rivals.append((alike[0], about))
    for rival, about in rivals:
        if beside_it and about - beside_it and len(about) >= len(beside_it):
            return Disagreement(f"gives “{rival.token.text}” for what was asked", [rival.token.text], is_certain=False)
    return None


def _is_alike(wanted: Word, other: Word) -> bool:
    first, second = wanted.token.value, other.token.value
    if isinstance(first, Quantity) and isinstance(second, Quantity):
        return not {unit.dimension for unit in first.units}.isdisjoint(unit.dimension for unit in second.units)
    return type(first) is type(second)
