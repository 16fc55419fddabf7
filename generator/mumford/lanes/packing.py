"""Packs the independent products of one formula, and the sums between them, into lanes.

Products are grouped in rounds, as few as their longest chain allows. A beam search then finds
the orders of lanes with the cheapest shuffles. The pass knows no field and no particular formula.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from itertools import chain, product
from typing import NamedTuple

from mumford.schedule.network import Kind, Network

WIDTH = 4
_BEAM = 16  # the arrangements so far that the search keeps


class Job(StrEnum):
    INPUT = "input"
    SUM = "sum"
    SCALE = "scale"  # a product by a constant
    SQUARE = "square"
    PRODUCT = "product"


class Part(NamedTuple):
    """`weight` times a value, or the number `weight` if `value` is None."""

    weight: int
    value: int | None


class Place(NamedTuple):
    """`weight` times a lane of a pack, or the number `weight` if `pack` is None."""

    weight: int
    pack: int | None
    lane: int = 0


Vector = tuple[Place | None, ...]  # None where nothing matters


@dataclass(frozen=True)
class Pack:
    """The sum or the product of two vectors; or an input, with a name for each lane."""

    job: Job
    operands: tuple[Vector, ...] = ()
    place: tuple[int, int] | None = None
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Packing:
    packs: tuple[Pack, ...]
    outputs: tuple[Vector, ...]


class _Task(NamedTuple):
    job: Job
    parts: tuple[Part, ...]


class _Partial(NamedTuple):
    cost: int
    where: dict[int, Place]  # of each value; a lane may hold its negative
    packs: tuple[Pack, ...]


def pack(network: Network, p: int, layout: Sequence[Sequence[Sequence[str]]]) -> Packing:
    """`layout` names the lanes of each vector of each operand. Results fill lanes in order."""
    tasks, inputs, results = _tasks(network, p)
    packs: list[Pack] = []
    where: dict[int, Place] = {}
    for operand, vectors in enumerate(layout):
        for index, names in enumerate(vectors):
            lanes = ((inputs[x], i) for i, x in enumerate(names) if x in inputs)
            where |= {value: Place(1, len(packs), lane) for value, lane in lanes}
            packs.append(Pack(Job.INPUT, place=(operand, index), names=tuple(names)))

    groups = list(_groups(tasks, {value: x.pack or 0 for value, x in where.items()}, len(packs)))
    beam = [_Partial(0, where, tuple(packs))]
    for done, group in enumerate(groups, 1):
        later = [part for x in chain(*groups[done:]) for part in tasks[x].parts] + results
        live = sorted({part.value for part in later if part.value is not None})
        job = _job(tasks[x].job for x in group)
        wider = []
        for cost, known, earlier in beam:
            members = [tuple(_place(part, known) for part in tasks[x].parts) for x in group]
            for seats, operands in _arrangements(tuple(members), job is Job.SUM):
                pairs = zip(group, seats, strict=True)
                placed = {x: Place(sign, len(earlier), lane) for x, (sign, lane) in pairs}
                more = sum(map(_cost, set(operands)))
                wider.append(_Partial(cost + more, known | placed, (*earlier, Pack(job, operands))))
        distinct: dict[object, _Partial] = {}
        for partial in sorted(wider, key=lambda x: x.cost):
            distinct.setdefault(tuple(map(partial.where.get, live)), partial)
        beam = list(distinct.values())[:_BEAM]

    def outputs(partial: _Partial) -> tuple[Vector, ...]:
        places = [*(_place(x, partial.where) for x in results), *[None] * (-len(results) % WIDTH)]
        return tuple(tuple(places[i : i + WIDTH]) for i in range(0, len(places), WIDTH))

    def total(partial: _Partial) -> int:
        """A negated result needs its carries again."""
        vectors = outputs(partial)
        return partial.cost + sum(_cost(x) + 8 * _negates(x) for x in vectors)

    best = min(beam, key=total)
    return Packing(best.packs, outputs(best))


def _place(part: Part, where: dict[int, Place]) -> Place:
    return _times(Place(1, None) if part.value is None else where[part.value], part.weight)


def _times(place: Place, weight: int) -> Place:
    return Place(place.weight * weight, place.pack, place.lane)


def _negates(vector: Vector) -> bool:
    return any(place and place.weight < 0 for place in vector)


def _tasks(network: Network, p: int) -> tuple[dict[int, _Task], dict[str, int], list[Part]]:
    """Every sum in two terms with weights 1 and -1; any other weight becomes a product."""
    tasks: dict[int, _Task] = {}
    inputs: dict[str, int] = {}
    results: dict[int, Part] = {}
    values: list[Part] = []

    def task(job: Job, *parts: Part) -> Part:
        tasks[value := len(network.nodes) + len(tasks)] = _Task(job, parts)
        return Part(1, value)

    for index, node in enumerate(network.nodes):
        x, value = [values[i] for i in node.operands], Part(1, index)
        weights = [w if w.denominator == 1 else w.numerator * pow(w.denominator, -1, p) % p
                   for w in node.weights]  # fmt: skip
        if node.kind is Kind.INPUT:
            inputs[node.symbol] = index
        elif node.kind is Kind.CONST:
            value = Part(int(weights[0]), None)
        elif node.kind is Kind.MUL:
            a, b = sorted((x[0], x[-1]), key=lambda part: part.value is None)
            value = task(
                Job.SCALE if b.value is None else Job.SQUARE if a == b else Job.PRODUCT, a, b
            )
        elif node.kind is Kind.SUM:
            terms = []
            for weight, part in zip(map(int, weights), x, strict=True):
                if abs(weight) > 1 and part.value is not None:
                    part = task(Job.SCALE, part, Part(abs(weight), None))
                    weight //= abs(weight)
                terms.append(Part(weight * part.weight, part.value))
            while terms[1:]:
                terms = [*terms[2:], task(Job.SUM, *terms[:2])]
            value = terms[0]
        elif node.kind in (Kind.REDC, Kind.MARK):
            value = x[0]
        elif node.kind is Kind.OUTPUT:
            results[int(node.symbol)] = x[0]
        else:
            raise ValueError(f"packs have no {node.kind}")
        values.append(value)
    return tasks, inputs, [results[i] for i in sorted(results)]


def _job(jobs: Iterable[Job]) -> Job:
    kinds = set(jobs)
    return kinds.pop() if len(kinds) == 1 else Job.PRODUCT


def _groups(tasks: dict[int, _Task], where: dict[int, int], count: int) -> Iterator[list[int]]:
    """The tasks of each pack after the first `count`. `where` has the pack of each input."""
    heights = dict.fromkeys(tasks, 0)  # the products on the longest way to a result
    for value, task in reversed(tasks.items()):
        heights[value] += task.job is not Job.SUM
        for part in task.parts:
            if part.value in heights:
                heights[part.value] = max(heights[part.value], heights[value])

    def sources(value: int) -> list[int]:
        return sorted({where[x.value] for x in tasks[value].parts if x.value is not None})

    while left := [x for x in tasks if x not in where]:
        ready = [
            x for x in left if all(y.value is None or y.value in where for y in tasks[x].parts)
        ]
        sums = [x for x in ready if tasks[x].job is Job.SUM]
        highest = max(heights[x] for x in ready)
        urgent = sums or [x for x in ready if heights[x] == highest]
        alike: dict[object, list[int]] = {}
        for x in urgent:
            alike.setdefault((tasks[x].job, *sources(x)), []).append(x)
        groups: list[list[int]] = []
        for members in alike.values():
            for start in range(0, len(members), WIDTH):
                chunk = members[start : start + WIDTH]
                if roomy := [x for x in groups if len(x) + len(chunk) <= WIDTH]:
                    roomy[0] += chunk
                else:
                    groups.append(chunk)
        # A product that could wait fills a spare lane, unless it would make the group dearer.
        for x in (x for x in ready if x not in urgent and not sums):
            for group in (group for group in groups if len(group) < WIDTH):
                if _job(tasks[y].job for y in group) in (tasks[x].job, Job.PRODUCT):
                    group.append(x)
                    break
        for group in groups:
            where |= dict.fromkeys(group, count)
            count += 1
            yield group


@lru_cache(4096)
def _arrangements(
    members: tuple[tuple[Place, ...], ...], adds: bool
) -> list[tuple[list[tuple[int, int]], tuple[Vector, ...]]]:
    """A sign and a lane for each member, and the two operands that follow.

    One operand of each member stays in its lane, unless that is taken. Signs travel outside the
    lanes: only the other operand of a sum is ever negated.
    """
    turns = [(x,) if x[1].pack is None else dict.fromkeys((x, x[::-1])) for x in members]
    found = []
    for pairs in product(*turns):
        seats: list[tuple[int, int]] = []
        taken: dict[int, tuple[Place, Place]] = {}
        for x, y in pairs:
            lane = min(set(range(WIDTH)) - set(taken), key=x.lane.__xor__)
            first, second = (1 if place.weight > 0 else -1 for place in (x, y))
            taken[lane] = _times(x, first), _times(y, first if adds else second)
            seats.append((first if adds else first * second, lane))
        sides = ([taken[i][side] if i in taken else None for i in range(WIDTH)] for side in (0, 1))
        found.append((seats, tuple(map(tuple, sides))))
    return found


@lru_cache(4096)
def _cost(vector: Vector) -> int:
    """Roughly in halves of an instruction. A shuffle across the halves of a register is slow."""
    moves: dict[int | None, set[int]] = {}
    for lane, place in enumerate(vector):
        if place:
            moves.setdefault(place.pack, set()).add(0 if place.pack is None else lane ^ place.lane)
    shuffles = sum((0, 2, 3, 5)[max(x)] if len(x) == 1 else 5 for x in moves.values())
    return 2 * len(moves) + shuffles + 2 * _negates(vector)
