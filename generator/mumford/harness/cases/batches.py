"""Cases for the batch functions, with answers from the reference group."""

from collections.abc import Collection, Iterator, Sequence
from itertools import cycle, islice
from random import Random

from mumford.curves import Curve, GroupElement
from mumford.harness.cases import Case
from mumford.harness.cases.group import GroupCases, Multiple, multiple
from mumford.harness.cases.kummer import KummerCases
from mumford.harness.native.library import curve_request
from mumford.harness.native.protocol import Alias, ApiOp, Reply, Request
from mumford.models import reference_group

_ENOUGH = 37  # enough for every output to use its lanes, and no multiple of a number of lanes


def sums(
    group: GroupCases, pairs: Sequence[tuple[GroupElement, GroupElement]], alias: Alias = Alias.NONE
) -> Case:
    rows = {pair: group.raw(*pair, group.law.add(*pair)) for pair in set(pairs)}
    first, second, totals = (b"".join(rows[pair][i] for pair in pairs) for i in range(3))
    return Request(ApiOp.ADD_BATCH, (first, second), alias), Reply(0, totals)


def multiples(
    group: GroupCases, pairs: Sequence[Multiple], length: int, alias: Alias = Alias.NONE
) -> Case:
    points = b"".join(group.raw(*(a for a, _ in pairs)))
    scalars = b"".join(k.to_bytes(length) for _, k in pairs)
    results = b"".join(group.raw(*(multiple(group.curve, *pair) for pair in pairs)))
    return Request(ApiOp.MUL_BATCH_VARTIME, (points, scalars), alias), Reply(0, results)


def multiples_on_curves(
    triples: Sequence[tuple[Curve, GroupElement, int]],
    size: int,
    length: int,
    alias: Alias = Alias.NONE,
) -> Case:
    rows = [GroupCases(curve, size).raw(a, multiple(curve, a, k)) for curve, a, k in triples]
    points, results = (b"".join(row[i] for row in rows) for i in range(2))
    scalars = b"".join(k.to_bytes(length) for _, _, k in triples)
    curves = tuple(b"".join(curve_request(curve, size).operands) for curve, _, _ in triples)
    request = Request(ApiOp.MUL_BATCH_CURVES_VARTIME, (points, scalars), alias, curves=curves)
    return request, Reply(0, results)


def _multiplications(
    group: GroupCases, special: Sequence[GroupElement], random: Random
) -> Iterator[tuple[list[Multiple], int, Alias]]:
    """The pairs, the length of the scalars and the aliasing of each batch."""
    a, b, c = group.random_elements
    short = [(a, 0), (b, 1), (c, 255), *((x, random.getrandbits(8)) for x in special)]
    long = [(a, random.getrandbits(72) | 1 << 71), (b, random.getrandbits(70) * 2), (c, 6)]
    batches = [(0, long, 9), (_ENOUGH, [(a, 0)], 0), (_ENOUGH, short, 1), (_ENOUGH, long, 9)]
    if group.curve.genus == 2:  # no scalar starts with zeros, so a surface runs their ladders
        full = [(x, random.getrandbits(70) << 1 | 1 << 71 | i) for x in special for i in (0, 1)]
        batches += [(3, long[:2], 9), (max(_ENOUGH, len(full) + 2), [*full, *long[:2]], 9)]
    inside, order = group.element_of_known_order
    if near := group.near(order):
        batches.append((len(near), [(inside, int.from_bytes(k)) for k in near], len(near[-1])))
    for turn, (n, some, length) in enumerate(batches):
        yield [*islice(cycle(some), n)], length, Alias(turn % 2)


def on_one_curve(group: GroupCases, random: Random, names: Collection[str]) -> Iterator[Case]:
    """Batches of several sizes, in which exceptional elements stand among ordinary ones."""
    special = group.special_elements(random)
    a, b, c = group.random_elements
    usual = [(a, b), (b, c), (c, a)]
    odd = [(a, a), (a, group.law.neg(a)), *zip(special, reversed(special), strict=True)]
    mixed = [pair for each in zip(cycle(usual), odd) for pair in each]
    for n, pairs, alias in ((0, usual, 0), (3, usual, 1), (_ENOUGH, usual, 2), (150, mixed, 1)):
        if ApiOp.ADD_BATCH in names:
            yield sums(group, [*islice(cycle(pairs), n)], Alias(alias))
    if ApiOp.MUL_BATCH_VARTIME in names:
        yield from (multiples(group, *x) for x in _multiplications(group, special, random))


def kummer_batches(
    kummer: KummerCases, special: Sequence[GroupElement], random: Random
) -> Iterator[Case]:
    return (kummer.batch(*x) for x in _multiplications(kummer.group, special, random))


def on_many_curves(curves: Sequence[Curve], size: int, random: Random) -> Iterator[Case]:
    """Batches with another curve for each element, and one next to the orders that are known."""
    for n, length in ((0, 1), (23, 1), (23, 5)):
        triples = [
            (
                curve,
                reference_group(curve).random_element(random, weight),
                random.getrandbits(8 * length),
            )
            for curve, weight in [*((x, None) for x in curves), (curves[0], 1)]
        ]
        yield multiples_on_curves([*islice(cycle(triples), n)], size, length, Alias(length // 5))
    for group in (GroupCases(curve, size) for curve in curves):
        a, order = group.element_of_known_order
        if near := group.near(order):
            triples = [(group.curve, a, int.from_bytes(k)) for k in near]
            yield multiples_on_curves(triples, size, len(near[-1]))
