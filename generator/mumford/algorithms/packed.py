"""Scalar multiplication in genus 1, with the products of each formula spread over lanes.

The complete formulas serve: they have the fewest rounds of products, and need no branch.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from mumford.algorithms.base import Algorithm, LibraryCore
from mumford.algorithms.estimates import NEVER, scalar_cycles, window_cycles, window_wins
from mumford.algorithms.glv import find_endomorphism
from mumford.algorithms.kernels import Kernel, Purpose, copying, make_kernel
from mumford.algorithms.vectors import VectorPath
from mumford.curves import Curve
from mumford.curves.glv import SplitPlan
from mumford.fields import PrimeField
from mumford.fields.lane_routines import choose_layout, roomy_layout
from mumford.fields.layouts import SHORT, Layout, MontgomeryLayout
from mumford.formulas.conditions import has_point_of_order_2
from mumford.formulas.selection import DOUBLINGS_PER_ADDITION, Choice
from mumford.limbs.lanes import Overflow
from mumford.machine.vectors import Vectors
from mumford.passes import scheduling
from mumford.passes.bounds import Interface
from mumford.passes.descent import descend, stand_in
from mumford.passes.lanes.lowering import loading, storing
from mumford.passes.lanes.packed import PackingManner, lower_packed
from mumford.passes.lanes.packs import in_order
from mumford.passes.lanes.programs import with_signs
from mumford.passes.lanes.rounds import pack_in_rounds
from mumford.passes.lanes.timing import cycles
from mumford.passes.placement import Reduction
from mumford_core.ir.exports import Callee
from mumford_core.ir.lanes import LaneKernel
from mumford_core.ir.program import Program
from mumford_core.ir.specialisation import Specialisation
from mumford_core.language.procedures import Constant

_SYSTEMS = ("projective", "projective-bz")
_WINDOW = 4
_WEIGHT = 256  # the largest, where Montgomery's form leaves limbs no room for one
_SCANNING = 1.08  # what the scans and the total additions add to a secret scalar's time
_WIDE = 1.15  # kernels of eight lanes take 8 to 14% longer than their estimate, on a Zen 5


@dataclass(frozen=True, kw_only=True)
class PackedWindow(Algorithm):
    """Multiplication by packed formulas. It wins only on a unit with wide products."""

    name = "packed"
    needs_pairs = True
    wraps = True

    terms: int  # the most points whose multiples one loop adds up

    @property
    def parts(self) -> tuple[str, ...]:
        return ("packed_points.proc", self.vector_paths[0].name, "packed.proc")

    def constants(self) -> dict[str, Constant]:
        public = "mul_vartime" in self.takes_over
        return {
            "PACKED_PATHS": (),
            "PACKED_TERMS": self.terms,
            "PACKED_EDWARDS": False,
            "PACKED_PUBLIC": public,
            "PACKED_LIFT": self.kernels[0].constant,
            "PACKED_SIZE": len(self.kernels[0].program.outputs),
        }

    @classmethod
    def plan(cls, core: LibraryCore) -> Self | None:
        curve, field, ladder, selector = core.subject, core.field, core.group.ladder, core.selector
        if not (isinstance(curve, Curve) and curve.genus == 1 and isinstance(field, PrimeField)):
            return None
        if not (whole := core.packing_unit) or not ladder or selector.own:
            return None
        # The formulas are complete only where no point has order 2.
        if has_point_of_order_2(selector.known):
            return None
        if not (
            steps := min(_packings(core, curve, field, whole), key=_Steps.cycles, default=None)
        ):
            return None
        layout, unit, (doubling, dbl), (addition, add) = steps
        networks = (selector.network(ladder[step]) for step in ("dbl", "madd"))
        scalar_dbl, scalar_add = (scalar_cycles(selector.planner, x) for x in networks)
        phi = find_endomorphism(curve)
        split = phi.plan if phi and isinstance(phi.plan, SplitPlan) else None
        terms = len(split.subgroup.basis) if split else 1
        slower = _WIDE if unit.lanes == 8 else 1
        per_bit = window_cycles(whole, ((dbl, slower / terms), (add, slower / _WINDOW)))
        secret = window_wins(
            whole, per_bit, _SCANNING * (scalar_dbl / terms + scalar_add / _WINDOW)
        )
        pieces = terms if split and split.group else 1
        per_bit = window_cycles(
            whole, ((dbl, slower / pieces), (add, slower / DOUBLINGS_PER_ADDITION))
        )
        public = window_wins(
            whole, per_bit, scalar_dbl / pieces + scalar_add / DOUBLINGS_PER_ADDITION
        )
        if terms > _WINDOW or min(secret[1:]) == NEVER:
            return None
        faster = {"mul": Callee("secret_mul_packed")}
        if curve.order:
            faster["mul_subgroup"] = Callee("secret_mul_subgroup_packed")
        if min(public[1:]) < NEVER and core.leaves_method_open:
            faster["mul_vartime"] = Callee("ladder_mul_packed")
            if pieces == 1:
                faster["mul2_vartime"] = Callee("ladder_mul2_packed")
            if split:
                faster["mul_subgroup_vartime"] = Callee("glv_mul_subgroup_packed")
        path = packed_path(field, layout, selector.known, steps.dbl, steps.add, unit=unit)
        if "mul_vartime" in faster:
            path = with_public_window(path, layout, selector.known, addition.program, (1,))
        lanes = "eight" if unit.lanes == 8 else "four"
        fewest = {"SECRET": secret, "PUBLIC": public}
        return cls(
            terms=terms,
            kernels=(_lift(core, doubling),),
            takes_over=faster,
            packed_per_bit=per_bit,
            vector_paths=(replace(path, fewest=fewest),),
            choices=(doubling, addition),
            claims=(doubling.claim, addition.claim),
            summary=f"{lanes} lanes for {', '.join(faster)}, with {unit.bit.title}",
        )


def packing_layout(field: PrimeField, unit: Vectors, folding: bool = True) -> Layout | None:
    """Return the limbs of packed formulas, or None if the field has no use for them.

    Each row of Montgomery's reduction waits for the one before, which the sums of products of
    GF(p^k) are long enough to hide. In GF(p), `folding` rules that reduction out. Its limbs are
    full, which leaves most room for weights.
    """
    layout = choose_layout(field, unit.multiplier, folding=folding and not field.extension)
    if isinstance(layout, MontgomeryLayout) and unit.multiplier * (layout.limbs - 1) < field.bits:
        return replace(layout, width=unit.multiplier)
    return layout


class _Steps(NamedTuple):
    layout: Layout
    unit: Vectors
    dbl: tuple[Choice, LaneKernel]
    add: tuple[Choice, LaneKernel]

    def cycles(self) -> float:
        return _WINDOW * cycles(self.dbl[1]) + cycles(self.add[1])


def _packings(
    core: LibraryCore, curve: Curve, field: PrimeField, unit: Vectors
) -> Iterator[_Steps]:
    """Yield the loop's steps in each system that has complete formulas for the curve."""
    layout = packing_layout(field, unit)
    if not layout and core.selector.known.coefficients.get("f1") == 0 and (half := unit.packed(4)):
        # The doubling is two rounds of four products, and half a register is quick enough.
        layout, unit = packing_layout(field, half, folding=False), half
    layout = layout or roomy_layout(field, unit.multiplier)
    # The maps that a curve file states give their images in the first system.
    for system in _SYSTEMS[:1] if curve.endomorphisms else _SYSTEMS:
        dbl, add = (_quickest(core, job, system, layout, unit) for job in ("dbl", "add"))
        if dbl and add:
            yield _Steps(layout, unit, dbl, add)


def _lift(core: LibraryCore, choice: Choice) -> Kernel:
    bounds = Interface((core.field.canonical,), core.field.canonical)
    program, known = choice.formula.output.lift, core.selector.known
    return make_kernel("packed_lift", program, known, bounds, purpose=Purpose.LIFT)


def _quickest(
    core: LibraryCore, job: str, system: str, layout: Layout, unit: Vectors
) -> tuple[Choice, LaneKernel] | None:
    known, choices = core.selector.known, core.selector.complete(job, system)
    packed = ((x, packed_kernel(job, x.program, known, layout, unit)) for x in choices)
    found = [(choice, kernel) for choice, kernel in packed if kernel]
    return min(found, key=lambda x: cycles(x[1]), default=None)


def packed_kernel(
    name: str, program: Program, known: Specialisation, layout: Layout, unit: Vectors
) -> LaneKernel | None:
    """Spread a formula's products over the lanes, or return None if its limbs would overflow."""
    most = max((1 << layout.multiplier) // max(layout.tight), _WEIGHT if layout.radix > 1 else 2)
    network = scheduling.place(*stand_in(program, known), scheduling.Style(Reduction.EAGER))
    names = [in_order(x, unit.lanes // known.field.degree) for x in program.inputs]
    try:
        packing = pack_in_rounds(network, known, names, most)
        return lower_packed(
            name, *descend(program, known), packing, layout, PackingManner(unit.masks)
        )
    except Overflow:
        return None


def packed_path(
    field: PrimeField,
    layout: Layout,
    known: Specialisation,
    *packed: tuple[Choice, LaneKernel],
    unit: Vectors,
) -> VectorPath:
    """Return the path that runs lanes_packed.proc on these formulas."""
    conversions = (loading(field, layout), storing(field, layout))
    path = VectorPath.of("packed", unit, layout, *conversions, *(x for _, x in packed))
    origins = {kernel.name: (x.program, known) for x, kernel in packed if field.extension}
    inlined = ("dbl",) if layout.limbs <= SHORT else ()
    return replace(path, files=("lanes_packed.proc",), inlined=inlined, origins=origins)


def with_public_window(
    path: VectorPath, layout: Layout, known: Specialisation, add: Program, odd: Collection[int]
) -> VectorPath:
    """Add lanes_public.proc to a packed path. Negation changes the `odd` coordinates."""
    program = with_signs(copying(add.inputs[0]), (), odd)
    kernel = packed_kernel("neg", program, known, layout, path.target)
    assert kernel, "a layout that has room for the formulas has room for a negation"
    origins = {**path.origins, "neg": (program, known)} if path.origins else {}
    files = (*path.files, "lanes_public.proc")
    return replace(path, kernels=(*path.kernels, kernel), files=files, origins=origins)
