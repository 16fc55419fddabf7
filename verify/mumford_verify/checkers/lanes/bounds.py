"""Exact intervals for the lanes of a routine: no factor is cut short, and no sum wraps round."""

from functools import lru_cache

from mumford_core.ir.lanes import LaneDo, LaneOp, LaneRoutine
from mumford_verify.checkers.words.polynomials import Interval

Spans = tuple[Interval, ...]  # of a register: one for each lane
Operand = tuple[Spans, ...]  # one for each limb

HALF = 52  # the bits of each half of a product, where it comes in halves


class WrongRoutine(Exception):
    """A routine does not do what its call claims."""


def constant_in(op: LaneOp, lane: int, width: int) -> int:
    """A packed constant with its top bit set is read as negative. Either reading is sound."""
    value = op.lanes[lane % len(op.lanes)]
    return value - (value >> 63 << 64) if width > 1 else value


@lru_cache(maxsize=1 << 11)
def intervals(
    routine: LaneRoutine, operands: tuple[Operand, ...], width: int, multiplier: int
) -> list[Spans]:
    spans: list[Spans] = []
    for op in routine.ops:
        x = [spans[index] for index in op.operands]
        if op.do is LaneDo.LOAD:
            spans.append(operands[op.number][op.lanes[0]])
        elif op.do is LaneDo.CONST:
            values = (constant_in(op, lane, width) for lane in range(width))
            spans.append(tuple((value, value) for value in values))
        elif op.do is LaneDo.SHUFFLE:
            spans.append(tuple((x[0] + x[1])[lane] for lane in op.lanes))
        elif op.do is LaneDo.FLIP:
            flips = zip(x[0], op.lanes, strict=True)
            spans.append(tuple((~b, ~a) if flip else (a, b) for (a, b), flip in flips))
        elif op.do is LaneDo.MINUS:
            pairs = zip(*x, op.lanes, strict=True)
            spans.append(tuple((c - b, d - a) if i else (a, b) for (a, b), (c, d), i in pairs))
        else:
            spans.append(tuple([_in_lane(op, multiplier, *lane) for lane in zip(*x, strict=True)]))
    for index in routine.outputs:
        for span in spans[index]:
            _fit(span, 64)
    return spans


def _fit(span: Interval, bits: int) -> None:
    if span[0] < 0 or span[1] >> bits:
        raise WrongRoutine(f"may hold a value outside {bits} bits")


def _in_lane(
    op: LaneOp, multiplier: int, x: Interval, y: Interval = (0, 0), z: Interval = (0, 0)
) -> Interval:
    do, number = op.do, op.number
    if do is LaneDo.ADD:
        return x[0] + y[0], x[1] + y[1]
    if do is LaneDo.SUB:
        return x[0] - y[1], x[1] - y[0]
    if do is LaneDo.SHL and number < 64:
        return x[0] << number, x[1] << number
    if do is LaneDo.QUOTIENT and number <= multiplier:
        return 0, (1 << number) - 1
    if do in (LaneDo.SHR, LaneDo.LOW) and number < 64:
        _fit(x, 64)
        if do is LaneDo.SHR:
            return x[0] >> number, x[1] >> number
        return 0, min(x[1], (1 << number) - 1)
    if do not in ((LaneDo.MAC_LOW, LaneDo.MAC_HIGH) if multiplier == HALF else (LaneDo.MAC,)):
        raise WrongRoutine(f"has an instruction that its target lacks ({do})")
    _fit(x, multiplier)
    _fit(y, multiplier)
    least, most = x[0] * y[0], x[1] * y[1]
    if do is LaneDo.MAC_HIGH:
        least, most = least >> HALF, most >> HALF
    elif do is LaneDo.MAC_LOW and most >> HALF:
        least, most = 0, (1 << HALF) - 1
    return z[0] + least, z[1] + most
