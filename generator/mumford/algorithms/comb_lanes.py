"""The vector path for multiples of the generator, in which each lane sums a share of the digits."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from mumford.algorithms.base import LibraryCore
from mumford.algorithms.edwards import EdwardsWindow
from mumford.algorithms.estimates import shares_win, worth_having
from mumford.algorithms.kernels import Kernel, copying, with_ones
from mumford.algorithms.vectors import VectorPath
from mumford.fields import PrimeField
from mumford.fields.lane_routines import unpacked_layout
from mumford.fields.layouts import Layout
from mumford.formulas.conditions import has_point_of_order_2
from mumford.formulas.selection import AFFINE, Choice
from mumford.limbs.lanes import Overflow
from mumford.machine.vectors import Vectors
from mumford.passes import scheduling
from mumford.passes.descent import descend
from mumford.passes.lanes.lowering import loading, lower, storing
from mumford.passes.lanes.programs import PRODUCT, with_signs, witnessed
from mumford_core.curve import Curve
from mumford_core.ir.lanes import LaneKernel
from mumford_core.ir.program import Program
from mumford_core.ir.specialisation import Specialisation

_LEVELS = 3  # of additions, which join eight lanes
_LANES = 1 << _LEVELS
_STEP = 3  # the time of an addition in all lanes, in scalar additions; timed on Zen 5


class Law(NamedTuple):
    """The group law in lanes. `programs` has "lift", "madd", "add" and, if Edwards, "addend"."""

    programs: Mapping[str, Program]
    known: Specialisation
    choices: tuple[Choice, ...] = ()  # the formulas that only the lanes use
    witness: int | None = None  # the coordinate that guards turn to 0; none in a complete law

    def serves(self, rows: int, doublings: int) -> bool:
        """The first step must fill every lane, and only a complete addition can double."""
        return rows > _LANES and not (doublings and self.witness is not None)

    def scalar_steps(self, rows: int, turns: int, doublings: int) -> int:
        """Estimate the time of a multiple from such a table, in scalar additions."""
        if not self.serves(rows, doublings):
            return rows * turns + doublings
        return _STEP * (turns * -(-rows // _LANES) + _LEVELS + doublings)


def comb_law(
    core: LibraryCore, curve: Curve, addition: Kernel, edwards: EdwardsWindow | None
) -> Law | None:
    """Return a complete law in genus 1, and one with guards in a higher genus, if there is one."""
    selector, system = core.selector, core.group.system
    if not core.wide_unit or not core.model.holds_pairs:
        return None
    if selector.own or not addition.choice:
        return None
    if edwards:
        scalar = {x.name.removeprefix("edwards_"): x.program for x in edwards.kernels}
        programs = {"lift": addition.choice.formula.output.lift, "madd": addition.program}
        return Law(programs | {job: scalar[job] for job in ("add", "addend")}, addition.known)
    if curve.genus == 1:
        found = selector.complete("add")  # but only where no point has order 2
        if not found or has_point_of_order_2(selector.known):
            return None
        add = selector.cheapest(found)
        madd = with_ones(add.program, {add.program.inputs[1][2]})
        programs = {"lift": add.formula.output.lift, "madd": madd, "add": add.program}
        return Law(programs, selector.known, (add,))
    if not system or system.name == AFFINE or addition not in core.group.kernels.values():
        return None
    if not (full := selector.best(system.name, "add")):
        return None
    lift, (madd, whole), witness = witnessed(
        system.lift, (addition.program, full.program), selector.known
    )
    return Law({"lift": lift, "madd": madd, "add": whole}, selector.known, (full,), witness)


def comb_paths(
    core: LibraryCore, law: Law, addition: Kernel, rows: int, turns: int, doublings: int
) -> tuple[VectorPath, ...]:
    """Return the path, if it is estimated to win."""
    field, unit = core.field, core.wide_unit
    if not unit or unit.lanes != _LANES or not law.serves(rows, doublings):
        return ()
    if not isinstance(field, PrimeField) or not (layout := _layout(field, unit)):
        return ()

    def lowered(name: str, program: Program) -> LaneKernel:
        plain = descend(program, law.known)
        network = scheduling.place(*plain, scheduling.Style())
        return lower(name, *plain, network, layout, uncarried=True)

    programs = {**law.programs, "neg": _negation(law)}
    steps = turns * -(-rows // unit.lanes)
    counts = ((law.programs["madd"], steps), (law.programs["add"], _LEVELS + doublings))
    product = lowered("mul", PRODUCT)
    wins = shares_win(core, unit, product, counts, addition, rows * turns + doublings)
    path = replace(
        VectorPath.of("comb", unit, layout),
        files=("lanes_comb.proc",),
        constants={"LANE_WITNESS": law.witness},
        origins={x: (y, law.known) for x, y in programs.items() if field.extension},
        fewest={"GENERATOR": wins},
    )
    if not any(worth_having(core.options, [path])):
        return ()
    try:
        kernels = [lowered(*pair) for pair in programs.items()]
    except Overflow:  # a formula may have sums too long for these limbs
        return ()
    return (replace(path, kernels=(loading(field, layout), storing(field, layout), *kernels)),)


def _layout(field: PrimeField, unit: Vectors) -> Layout | None:
    """Prefer folding, since Montgomery's form must convert each entry and carry each sum."""
    folded = unpacked_layout(field, unit.multiplier, folding=True)
    return folded or unpacked_layout(field, unit.multiplier)


def _negation(law: Law) -> Program:
    """Negate an entry of the table: x and d*x*y on an Edwards model, and else v."""
    names = law.programs["madd"].inputs[1]
    places = (0, 2) if "addend" in law.programs else range(len(names) // 2, len(names))
    return with_signs(copying(names), (), places)
