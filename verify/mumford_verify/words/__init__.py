"""The proof that a word program computes its scheduled steps, one step at a time."""

from collections.abc import Mapping, Sequence

from mumford.schedule.steps import Schedule
from mumford.words.form import WordProgram
from mumford_verify.words.binary import BinaryWiring
from mumford_verify.words.prime import PrimeWiring
from mumford_verify.words.wiring import Cell, Result


def check_words(
    program: WordProgram,
    schedule: Schedule,
    sources: Mapping[int, Cell],
    results: Sequence[Result],
    multiples: Sequence[int] | None = None,
) -> int:
    """Raise unless the program stores these results and nothing else; give the count of steps.

    `multiples` are the factors in the table of a modulus that is given at run time.
    """
    if schedule.modulus:
        return BinaryWiring(program, schedule, sources).check(results)
    return PrimeWiring(program, schedule, sources, multiples).check(results)
