"""From a placed network to a vector kernel that runs one copy of the formula in each lane.

Reductions stay lazy: the products that one reduction covers become one routine, which sums them in
its columns. A product that several sums share is reduced by itself, since on unsaturated limbs that
costs less than storing its columns or repeating it.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from math import gcd

from mumford.fields import PrimeField
from mumford.fields import lane_routines as routines
from mumford.fields.lane_routines import Highs
from mumford.fields.layouts import Layout, is_long
from mumford.limbs.lanes import Overflow
from mumford.passes.lanes.programs import IDENTITY
from mumford.passes.lanes.steps import Steps
from mumford.passes.lanes.timing import order_calls
from mumford_core.ir.lanes import LaneKernel, LaneStep, digits_of, number_of
from mumford_core.ir.network import ONE, Kind, Network
from mumford_core.ir.program import Program
from mumford_core.ir.specialisation import Specialisation

_Sum = dict[tuple[int, ...], Fraction]  # the weight of each value, and of each product of two
_LINEAR = (Kind.SUM, Kind.REDC, Kind.MARK)
_SMALL_RATIOS = (2, 4, 8, 16, 32, 64)  # of two radixes: a shift and one step of REDC convert


def lower(
    name: str,
    program: Program,
    known: Specialisation,
    network: Network,
    layout: Layout,
    highs: dict[str, Highs] | None = None,
    loose: Sequence[int] = (),
    uncarried: bool = False,
) -> LaneKernel:
    """Lower a network. A value is tight if its limbs are within the layout's usual bounds.

    Inputs are tight unless `highs` gives their bounds, and results are tight unless `loose` lists
    them. With `uncarried`, products skip their carries, which pays for squares and short factors.
    """
    layout = replace(layout, hurried=is_long(layout.multiplier, layout.limbs))
    out, nodes, uses = Steps(layout), network.nodes, network.uses()
    places = {x: (i, j) for i, names in enumerate(network.inputs) for j, x in enumerate(names)}
    results = {int(x.symbol): x.operands[0] for x in nodes if x.kind is Kind.OUTPUT}
    closing = {node for place, node in results.items() if place not in loose}
    needed = {x for node in nodes if node.kind not in _LINEAR for x in node.operands}
    values: dict[int, int] = {}
    sums: dict[int, _Sum] = {}
    for index, node in enumerate(nodes):
        if node.kind is Kind.INPUT:
            bounds = (highs or {}).get(node.symbol, layout.tight)
            step = LaneStep(layout.positions, bounds, places[node.symbol], (node.symbol,))
            values[index] = out.put(step)
        elif node.kind is Kind.PARAM:
            values[index] = out.element(1, "" if node.symbol == ONE else node.symbol)
        elif node.kind is Kind.CONST:
            values[index] = out.element(node.weights[0])
        elif node.kind is Kind.MUL:
            sums[index] = {(values[node.operands[0]], values[node.operands[-1]]): Fraction(1)}
        elif node.kind in _LINEAR:
            total = sums.setdefault(index, {})
            for weight, x in zip(node.weights or (1,), node.operands, strict=True):
                for key, inner in ({(values[x],): 1} if x in values else sums[x]).items():
                    total[key] = total.get(key, Fraction(0)) + weight * inner
        elif node.kind is not Kind.OUTPUT:
            raise ValueError(f"lanes have no {node.kind}")
        if index in sums and (uses[index] > 1 or index in needed):
            values[index] = _write(out, sums[index], index in closing, uncarried)
    outputs = [
        values[node] if place in loose else out.tighten(values[node])
        for place, node in sorted(results.items())
    ]
    return finish(out, name, program, known, outputs)


def finish(
    out: Steps,
    name: str,
    program: Program,
    known: Specialisation,
    outputs: Sequence[int],
    radixes: tuple[int, int] | None = None,
) -> LaneKernel:
    layout = out.layout
    radixes = radixes or (layout.radix, layout.radix)
    shape = (layout.p, radixes, layout.multiplier, out.width)
    kernel = LaneKernel(name, program, known, *shape, tuple(out.steps), tuple(outputs))
    return kernel if out.width > 1 else order_calls(kernel)  # a packer has chosen its own order


def _write(out: Steps, total: _Sum, closing: bool, uncarried: bool) -> int:
    """Emit a sum of products. In a result (`closing`), other terms share their reduction."""
    weights = Counter[tuple[int, ...]]()
    for key, weight in total.items():
        if weight.denominator > 1:  # a product by a constant
            key = (key[0] if len(key) == 1 else out.dot([key]), out.element(abs(weight)))
            weight = Fraction(1 if weight > 0 else -1)
        weights[key] += weight.numerator
    rest = [(w, key[0]) for key, w in weights.items() if w and len(key) == 1]
    products = [(w, key) for key, w in weights.items() if w and len(key) == 2]
    if not products:
        return out.linear(rest)
    common = gcd(*(w for w, _ in products))
    # A weight on one factor turns a square into a product, so squares count most for the sign.
    votes = sum((1 if w > 0 else -1) * (3 if a == b else 1) for w, (a, b) in products)
    common *= -1 if votes < 0 else 1
    if closing and common != 1 and all(a != b for _, (a, b) in products):
        common = 1
    scaled = []
    for times, pair in products:
        a, b = sorted(pair, key=lambda x: max(out.highs(x)))
        scaled.append((out.linear([(times // common, a)]), b))
    if closing and common == 1:
        return out.dot(scaled, out.linear(rest) if rest else None)
    return out.linear([(common, out.dot(scaled, loose=uncarried and not closing)), *rest])


def loading(field: PrimeField, layout: Layout) -> LaneKernel:
    """The kernel that converts the words of a canonical element to limbs."""
    out, known = Steps(layout), Specialisation(field.spec)
    words = tuple(range(0, 64 * field.limbs, 64))
    highs = digits_of((1 << field.p.bit_length()) - 1, words)
    value = out.put(LaneStep(words, highs, (0, 0), ("a",)))
    ratio = Fraction(layout.radix, field.radix)
    if made := routines.rotated(layout, highs, ratio):
        value, ratio = out.call(made, [value], [(ratio, (value,))]), Fraction(1)
    else:
        value = _regrouped(out, value, False, field.limbs)
    if layout.fixed and ratio in _SMALL_RATIOS:
        value = out.tighten(out.linear([(int(ratio), value)]))
    elif ratio != 1 or not layout.is_tight(out.highs(value)):
        value = out.dot([(value, out.element(ratio))])
    return finish(out, "load", IDENTITY, known, [value], (field.radix, layout.radix))


def storing(field: PrimeField, layout: Layout) -> LaneKernel:
    """The kernel that converts limbs to a number below 2p, which may take one extra word."""
    out, known = Steps(layout), Specialisation(field.spec)
    value = out.tighten(out.put(LaneStep(layout.positions, layout.held, (0, 0), ("a",))))
    if layout.radix > 1 or field.radix > 1:
        value = out.dot([(value, out.element(Fraction(field.radix, layout.radix)))])
    high = number_of(out.highs(value), layout.positions)
    value = _regrouped(out, value, True, max(field.limbs, -(-high.bit_length() // 64)))
    return finish(out, "store", IDENTITY, known, [value], (layout.radix, field.radix))


def _regrouped(out: Steps, value: int, to_words: bool, words: int) -> int:
    made = routines.regroup(out.layout, out.highs(value), to_words, words)
    if made is None:
        raise Overflow
    positions = tuple(range(0, 64 * words, 64)) if to_words else ()
    return out.call(made, [value], [(1, (value,))], positions)
