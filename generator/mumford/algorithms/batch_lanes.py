"""The vector paths of batches: their kernels, their sizes, and the batches that each one takes."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from mumford.algorithms.base import LibraryCore
from mumford.algorithms.carryless import carryless_paths
from mumford.algorithms.estimates import (
    BatchCosts,
    Programs,
    ScalarCosts,
    as_timed,
    sharing_pays,
    worth_having,
)
from mumford.algorithms.glv import find_endomorphism
from mumford.algorithms.vectors import VectorPath
from mumford.algorithms.window import loop_kernels
from mumford.curves import Curve
from mumford.curves.glv import Unusable
from mumford.fields import PrimeField
from mumford.fields.lane_routines import unpacked_layout
from mumford.fields.layouts import FEW, Layout
from mumford.limbs.lanes import Overflow
from mumford.passes import scheduling
from mumford.passes.descent import descend
from mumford.passes.lanes import programs
from mumford.passes.lanes.lowering import loading, lower, storing
from mumford.passes.lanes.twins import TWICE, code_size, twice
from mumford.passes.scheduling import Style
from mumford_core.ir.lanes import LaneKernel
from mumford_core.ir.network import Network
from mumford_core.ir.program import Program
from mumford_core.language.procedures import Constant
from mumford_core.options import Family

STACK = 88 << 10  # bytes, for the multiplications that share an inversion
SUMS_STACK = 66 << 10  # for the sums that do, with their kernels; `msm_vartime` adds its queue
_SPILLED = 24  # the elements in each lane that those kernels keep on the stack, roughly
_TABLE = 8  # odd multiples of each of them
_LOOP_CODE = 3200  # instructions of a main loop; past that, a Zen 5 lost up to 14% by the twins


@dataclass(frozen=True)
class _Method:
    """The method by which a batch multiplies in lanes, with its programs."""

    programs: Programs
    pieces: int  # into which an endomorphism splits a scalar
    affine: bool = True  # whether the sums on one curve are affine
    state: int = 0  # the coordinates of a sum that is not affine, with its witness
    witness: int = 0


class BatchPath(NamedTuple):
    """A vector path, with the sizes for which the scalar code around it must leave room."""

    path: VectorPath
    sums: int  # that share an inversion
    multiples: int  # the multiplications that share one
    pieces: int  # of each scalar


def batch_paths(core: LibraryCore, halves: Programs, capacity: int) -> Iterator[BatchPath]:
    """Yield the paths. Without them, `capacity` sums share an inversion."""
    field, targets = core.field, core.vector_targets
    if not targets:
        return
    affine = _affine_method(core, halves)
    if isinstance(field, PrimeField):
        found = list(_limb_paths(core, field, affine))
    else:
        found = [(x, affine) for x in carryless_paths(core, "batch", affine.programs)]
    scalar = ScalarCosts(core, halves, affine.pieces, capacity)
    fitted = (_fitted(scalar, path, method) for path, method in found)
    yield from (x for x in fitted if any(worth_having(core.options, [x.path])))


def _affine_method(core: LibraryCore, halves: Programs) -> _Method:
    curve, pieces = core.subject, 1
    wanted = {**halves, "mul": (programs.PRODUCT, Style())}
    if core.model.negates_cheaply(curve):
        wanted["neg"] = programs.opposite(curve.genus, core.field.binary), Style()
    phi = find_endomorphism(curve) if isinstance(curve, Curve) else None
    if phi and not isinstance(phi.plan, Unusable) and phi.plan.group:
        wanted["image"] = programs.on_points(phi.image), Style()
        pieces = len(phi.plan.group.basis)
    return _Method(wanted, pieces)


def _methods(core: LibraryCore, affine: _Method, product: LaneKernel) -> Iterator[_Method]:
    """Yield the best method, and then the one for a formula whose sums are too long for the limbs.

    Where each lane can have its own curve, there are steps without inversions in any case.
    """
    steps = loop_kernels(core.group)
    if "lift" in steps and not any(x.inverts for x in steps.values()):
        shares = sharing_pays(core, affine.programs, product)
        if not shares or (isinstance(core.subject, Family) and "neg" in affine.programs):
            given = {job: x.program for job, x in steps.items()}
            loop, wanted = programs.loop_in_lanes(given, core.selector.known), {**affine.programs}
            wanted["ladder_dbl"] = loop.dbl, steps["dbl"].style
            wanted["ladder_madd"] = loop.madd, steps["madd"].style
            wanted["lift"] = loop.lift, Style()
            if not shares:
                wanted["divisor"] = loop.divisor, steps["norm_before"].style
                wanted["quotient"] = loop.quotient, steps["norm_after"].style
            yield _Method(wanted, affine.pieces, shares, len(loop.dbl.outputs), loop.witness)
    yield affine


def _fitted(scalar: ScalarCosts, path: VectorPath, method: _Method) -> BatchPath:
    """Give a path its procedures, and tell them how many elements they take at once, and when."""
    core, costs = scalar.core, BatchCosts(scalar, path)
    # A table of words is smaller than one of limbs, and its shorter scan may pay for the loading.
    loads = [x for x in path.kernels if x.name == "load"]
    in_words = bool(loads) and loads[0].size <= _TABLE * (path.limbs - core.field.limbs + 2)
    entry = core.field.limbs if in_words else path.limbs
    sums, multiples = _capacities(core, path, method, entry)
    files = ["lanes_sums.proc", "lanes_multiples.proc"]
    constants: dict[str, Constant] = {
        "LANE_SUMS": sums,
        "LANE_IS_SHORT": path.limbs * core.field.degree <= FEW,
        "LANE_TWICE": any(x.name.endswith(TWICE) for x in path.kernels),
        "LANE_MULTIPLES": multiples,
        "LANE_AFFINE": method.affine,
        "LANE_PIECES": method.pieces,
        "LANE_STATE": method.state,
        "LANE_WITNESS": method.witness,
        "LANE_WORD_TABLES": in_words,
    }
    fewest = {
        "SUMS": costs.fewest_sums(sums),
        "MULTIPLES": as_timed(
            costs.fewest_multiples(multiples, method.affine, entry), path.target.name, core.options
        ),
    }
    if isinstance(core.subject, Family) and method.state and "neg" in method.programs:
        files.append("lanes_curves.proc")
        fewest["CURVES"] = costs.fewest_curves()
    path = replace(path, files=tuple(files), constants=constants, fewest=fewest)
    return BatchPath(path, sums, multiples, method.pieces)


def _capacities(
    core: LibraryCore, path: VectorPath, method: _Method, entry: int
) -> tuple[int, int]:
    """Return how many sums share an inversion, and how many multiplications do.

    That is as many as the stack allows, up to a limit past which they would crowd the caches for
    little gain. An element of a table takes `entry` registers.
    """
    target, point = path.target, 2 * core.subject.genus
    register = 8 * target.words // target.lanes * core.field.degree  # its bytes in each lane
    record = max(len(x.outputs) for name, (x, _) in method.programs.items() if "before" in name)
    for_sum = (2 * point + record + 2) * path.limbs * register + 24
    signs = 1 if "neg" in method.programs else 2  # without that kernel, negatives have a table
    for_table = (signs * _TABLE * point * entry + method.state * path.limbs) * register
    for_table += (
        8 * signs * (point * core.field.degree * core.field.limbs + 2)
        + 32 * (method.pieces > 1) * method.pieces
    )

    def fitting(room: int, each: int, most: int) -> int:
        return max(8, min(most, room // each) // 8 * 8)

    # Multiplications that are not affine gain little from being many.
    multiples = fitting(STACK, for_sum + for_table, 128 if method.affine else 32)
    spilled = _SPILLED * target.lanes * path.limbs * register
    room = min(STACK - multiples * for_table, SUMS_STACK - spilled)
    return max(multiples, fitting(room, for_sum, 128)), multiples


def _doubling_twice(kernels: Sequence[LaneKernel], affine: bool) -> tuple[LaneKernel, ...]:
    """Return the doubling for two vectors at once, unless the main loop would grow too long."""
    dbl, add = ("dbl_", "add_") if affine else ("ladder_dbl", "ladder_madd")
    twins = tuple(twice(x) for x in kernels if x.name.startswith(dbl))
    loop = [*twins, *(x for x in kernels if x.name.startswith(add))]
    return twins if code_size(loop) <= _LOOP_CODE else ()


def _limb_paths(
    core: LibraryCore, field: PrimeField, affine: _Method
) -> Iterator[tuple[VectorPath, _Method]]:
    targets, known, curve = core.vector_targets, core.selector.known, core.subject
    if isinstance(curve, Curve) and (phi := find_endomorphism(curve)):
        known = replace(known, coefficients={**known.coefficients, **phi.constants})

    @cache
    def placed(program: Program, style: Style) -> Network:
        return scheduling.place(*descend(program, known), style)

    def lowered(wanted: Programs, layout: Layout) -> Iterator[LaneKernel]:
        """Lower each program to limbs.

        Among the results of a program's first half, only the value to invert has its carries done.
        """
        highs, k = dict[str, tuple[int, ...]](), field.degree
        for name, (program, style) in wanted.items():
            loose = range(k, k * len(program.outputs)) if name.endswith("_before") else ()
            kernel = lower(
                name,
                *descend(program, known),
                placed(program, style),
                layout,
                highs,
                loose,
                uncarried=True,
            )
            highs = {}
            if name.endswith("_before"):
                record = placed(*wanted[name.replace("_before", "_after")]).inputs[1]
                highs = {record[i]: kernel.steps[kernel.outputs[i]].highs for i in loose}
            yield kernel

    for multiplier in dict.fromkeys(target.multiplier for target in targets):
        if not (layout := unpacked_layout(field, multiplier)):
            continue
        (product,) = lowered({"mul": affine.programs["mul"]}, layout)
        for method in _methods(core, affine, product):
            with suppress(Overflow):  # a formula may have sums too long for these limbs
                edges = loading(field, layout), storing(field, layout)
                kernels = (*edges, *lowered(method.programs, layout))
                if not field.extension:  # the coefficients of a product fill each other's waits
                    kernels += _doubling_twice(kernels, method.affine)
                origins = {
                    x: (y, known) for x, (y, _) in method.programs.items() if field.extension
                }
                for target in (x for x in targets if x.multiplier == multiplier):
                    path = VectorPath.of("batch", target, layout, *kernels)
                    yield replace(path, origins=origins), method
                break
