"""The interpreter with vector paths. A lane holds the words of its element, in place of limbs."""

from functools import partial
from itertools import chain

from mumford.algorithms.lane_calls import LaneCalls
from mumford_core.ir import procedures as ir
from mumford_core.ir.interpreter import Trap, filled
from mumford_core.ir.program import FieldOp, evaluate
from support.interpreted import Interpreted

ONES = 2**64 - 1


class InLanes(Interpreted):
    """Each path is present, on the CPU that favours them most. GF(p^k) is not served."""

    def __init__(self, module, units):
        super().__init__(module, units)
        natives = self.machine.natives
        natives["scan_has_vectors"] = lambda: [False]
        tables = [x for path in module.vector_paths for x in path.fewest.values()]
        costs = [*map(sum, zip(*tables, strict=True))] or [0]
        natives["cpu_family"] = lambda: [costs.index(min(costs))]
        for path in module.vector_paths:
            natives |= {f"{path.target.title}_{x}": y for x, y in _primitives(path.target.words)}
            kernels = {x.name.removeprefix(f"{path.prefix}_"): x for x in path.carryless}
            kernels |= {x.name: x for x in path.kernels}
            for name, call in LaneCalls(path, module.field).kernels.items():
                run = partial(self.in_lanes, path, kernels[name], call.result)
                is_copy = name in ("load", "store")
                natives[call.name] = partial(_copied, call.result) if is_copy else run

    def in_lanes(self, path, kernel, result, *operands):
        program, lanes = kernel.program, range(path.target.lanes)
        swaps = getattr(kernel, "swaps", False)
        swapped = swaps and operands[-1][0][0] == ONES
        vectors = [self.elements(path, x) for x in operands[: len(operands) - swaps]]
        known = kernel.known.coefficients
        given = {x.name: self.number(known[x.name]) for x in program.steps if x.op is FieldOp.PARAM}
        if getattr(kernel, "width", 1) == 1:
            named = [*zip(chain(*program.inputs), chain(*vectors), strict=True)]
            each = (
                evaluate(program, given | {x: y[i] for x, y in named}, self.number) for i in lanes
            )
            return [self.held(path, result, zip(*each, strict=True))]
        if swapped:
            vectors[0][0] = _turned(vectors[0][0])
        for step in (x for x in kernel.steps if x.place):
            given |= zip(step.names, vectors[step.place[0]][step.place[1]], strict=False)
        found = [*evaluate(program, given, self.number)]
        found = _turned(found) if swapped and kernel.in_place else found
        found += [self.number(0)] * (-len(found) % len(lanes))
        return [self.held(path, result, zip(*[iter(found)] * len(lanes), strict=True))]

    def elements(self, path, operand):
        """Return the element in each lane, for each vector of an operand."""
        registers, span = _registers(operand), path.target.words // path.target.lanes
        return [
            [
                self.read([[x for y in limbs for x in y[at : at + span]]], float("inf"))
                for at in range(0, path.target.words, span)
            ]
            for limbs in zip(*[iter(registers)] * path.limbs, strict=True)
        ]

    def held(self, path, kind, vectors):
        registers, span = [], path.target.words // path.target.lanes
        for vector in vectors:
            words = [
                self.written(x, self.field.canonical)[0] + [0] * 2 * path.limbs for x in vector
            ]
            starts = range(0, span * path.limbs, span)
            registers += [[x for y in words for x in y[at : at + span]] for at in starts]
        return _shaped(kind, registers)


def _turned(pair):
    return [*pair[len(pair) // 2 :], *pair[: len(pair) // 2]]


def _registers(value):
    if value[0] is None:
        raise Trap("an undefined register is read")
    return [value] if isinstance(value[0], int) else [y for x in value for y in _registers(x)]


def _shaped(kind, registers):
    value = filled(kind, ())
    for place, words in zip(_registers(value), registers, strict=False):
        place[:] = words
    return value


def _copied(kind, operand):
    assert ir.register_of(kind)
    return [_shaped(kind, _registers(operand))]


def _primitives(slots):
    def select(place, value, mask):
        rows = zip(*map(_registers, (place, value, mask)), strict=True)
        place[0][:] = [x ^ (x ^ y) & z for x, y, z in zip(*next(rows), strict=True)]
        return []

    def sub(borrow, a, b):
        gaps = [x - y - z for x, y, z in zip(a[0], b[0], borrow[0], strict=True)]
        borrow[0][:] = [int(x < 0) for x in gaps]
        return [[[x & ONES for x in gaps]]]

    yield from {"select": select, "sub": sub, "is_present": lambda: [True]}.items()
    yield "take_pace", list
    yield "of", lambda words: [[[words[i] for i in range(slots)]]]
    yield "all", lambda word: [[[word] * slots]]
    yield "bit_mask", lambda bits, at: [[[ONES * (x >> at & 1) for x in bits[0]]]]
