"""A kernel as compact data: steps of four numbers, which `formula.proc` runs on a few elements.

A step is an action, the place of its result, and the places of two operands. A load takes element
x of the array number y. The results are in the first places when a step of zeros ends the run.
"""

from dataclasses import dataclass
from enum import IntEnum

CONSTANTS = 3  # the number of the array of constants; those of the operands come before it


class Action(IntEnum):
    END = 0
    LOAD = 1
    MUL = 2
    ADD = 3
    SUB = 4
    NEG = 5
    GUARD = 6
    INV = 7
    FROBENIUS = 8


@dataclass(frozen=True)
class Compact:
    code: bytes
    constants: tuple[int, ...]  # field elements, each as its integer
    places: int  # the elements of memory that it needs
    is_packed: bool  # whether a byte holds two numbers, of which the first is its high half

    @property
    def steps(self) -> list[tuple[int, ...]]:
        numbers = [x for y in self.code for x in (divmod(y, 16) if self.is_packed else (y,))]
        return [tuple(numbers[at : at + 4]) for at in range(0, len(numbers), 4)]

    @property
    def actions(self) -> set[int]:
        return {step[0] for step in self.steps}
