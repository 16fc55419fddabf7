"""Scalar multiplication on an Edwards model, for any elliptic curve that has a suitable one."""

from dataclasses import dataclass, replace
from typing import Self

from mumford.algorithms.base import Algorithm, LibraryCore
from mumford.algorithms.estimates import scalar_cycles, window_cycles
from mumford.algorithms.glv import find_endomorphism
from mumford.algorithms.kernels import Kernel, make_kernel
from mumford.algorithms.packed import packed_kernel, packed_path, packing_layout, with_public_window
from mumford.algorithms.vectors import VectorPath
from mumford.curves import Curve
from mumford.curves.forms import TwistedForm, complete_form, small_form
from mumford.curves.glv import Unusable
from mumford.fields import PrimeField
from mumford.fields.lane_routines import full_layout, roomy_layout
from mumford.formulas.selection import DOUBLINGS_PER_ADDITION, Choice, Selector
from mumford.passes.bounds import Interface, estimate
from mumford.passes.lanes.timing import cycles
from mumford.passes.scheduling import place
from mumford_core.fields.finite import integer
from mumford_core.ir.exports import Callee
from mumford_core.ir.network import Network
from mumford_core.ir.program import Program, drop_unused
from mumford_core.ir.specialisation import Specialisation
from mumford_core.language import Formula, shipped_formulas
from mumford_core.language.procedures import Constant

_JOBS = {"dbl": "dbl", "add": "add", "addend": "scale"}  # with the operation of each formula
_MARGIN = 1.2  # by which estimates favour lanes over scalar code; timed on a Zen 5


@dataclass(frozen=True, kw_only=True)
class EdwardsWindow(Algorithm):
    name = "edwards"
    is_for_speed = True
    needs_pairs = True

    map: tuple[int, ...]  # the root, e and factor of the `TwistedForm`
    is_complete: bool
    terms: int  # the most points whose multiples one loop in lanes adds up
    public_lanes: bool  # whether public scalars take the lanes

    @property
    def parts(self) -> tuple[str, ...]:
        loops = ("edwards_window.proc", *["edwards_incomplete.proc"] * (not self.is_complete))
        return ("edwards_map.proc", *(x.name for x in self.vector_paths), *loops)

    def constants(self) -> dict[str, Constant]:
        return {
            "EDWARDS_MAP": self.map,
            "PACKED_PATHS": (),
            "EDWARDS_PUBLIC_LANES": self.public_lanes,
            "PACKED_TERMS": self.terms,
            "PACKED_EDWARDS": True,
            "PACKED_SIZE": 4,
            **{kernel.name.upper(): kernel.constant for kernel in self.kernels},
        }

    @classmethod
    def plan(cls, core: LibraryCore) -> Self | None:
        curve = core.subject
        if not isinstance(curve, Curve):
            return None
        complete = complete_form(curve)
        if not (form := complete or _incomplete_form(core, curve)):
            return None
        phi = find_endomorphism(curve)
        if not core.group.system or (phi and not isinstance(phi.plan, Unusable)):
            return None
        known = Specialisation(curve.base, {"a": integer(form.a), "d": integer(form.d)})
        choices = _choices(core, known)
        kernels = _kernels(core, known, choices)
        if not _is_faster(core, kernels):
            return None
        faster = _taken_over(core, curve, bool(complete))
        public = core.leaves_method_open and not phi
        paths = _packed_paths(core, known, choices, kernels, public)
        formulas = "complete formulas on " * bool(complete)
        lanes = "".join(f"; four products at a time with {x.target.bit.title}" for x in paths)
        return cls(
            is_complete=bool(complete),
            terms=4 if curve.endomorphisms else 1,
            vector_paths=paths,
            public_lanes=bool(paths) and public,
            takes_over=faster,
            public_share=0.75 if complete else 0.9,
            packed_per_bit=_packed_per_bit(paths[0]) if paths else {},
            kernels=tuple(kernels.values()),
            choices=tuple(choices.values()),
            claims=tuple(x.claim for x in choices.values()),
            summary=f"{formulas}extended coordinates in {', '.join(faster)}{lanes}",
            map=(integer(form.root), integer(form.e), integer(form.factor)),
        )


def _incomplete_form(core: LibraryCore, curve: Curve) -> TwistedForm | None:
    """Return an Edwards form whose law need not be complete, for a subgroup of odd order.

    There is none if the user gives endomorphisms or formulas, since those come first.
    """
    is_free = not (curve.endomorphisms or core.selector.given)
    return small_form(curve) if is_free and curve.order and curve.order % 2 else None


def _taken_over(core: LibraryCore, curve: Curve, is_complete: bool) -> dict[str, Callee]:
    """Return the exports that run on the Edwards model.

    Without a complete law, `mul` stays on the inner model, since it takes any point.
    """
    options = core.options
    is_free = not core.selector.own and not (options.coords and not options.recipes)
    public = ("mul_vartime", "mul2_vartime") if is_free else ()
    if not is_complete:
        checked = {x: Callee(f"edwards_checked_{x}") for x in public}
        return {"mul_subgroup": Callee("edwards_mul_subgroup"), **checked}
    faster = dict.fromkeys(["mul", *["mul_subgroup"] * bool(curve.order)], Callee("edwards_mul"))
    faster |= {x: Callee(f"edwards_{x}") for x in public}
    if public and curve.order and curve.cofactor != 1:
        faster["in_subgroup"] = Callee("edwards_in_subgroup")
    return faster


def _choices(core: LibraryCore, known: Specialisation) -> dict[str, Choice]:
    """Choose a formula for each job. The user's own with the same signature come first."""
    shipped = shipped_formulas("g1/twisted-extended/")
    selector = Selector(1, known, core.selector.planner, core.options, model=shipped[0].model)
    chosen = {}
    for job, operation in _JOBS.items():
        usual = [x for x in shipped if x.operation == operation]
        own = [x for x in core.selector.on_other_models if x.complete and _is_like(x, usual[0])]
        fit = [[x for x in each if selector.suits(x)] for each in (own, usual)]
        best = selector.cheapest(x for y in fit[0] or fit[1] for x in selector.expansions(y))
        chosen[job] = selector.cheapest(selector.trades(best))
    return chosen


def _is_like(formula: Formula, other: Formula) -> bool:
    return (formula.operation, formula.systems) == (other.operation, other.systems)


def _kernels(
    core: LibraryCore, known: Specialisation, choices: dict[str, Choice]
) -> dict[str, Kernel]:
    """Make the kernels. One whose name ends in `xyz` leaves out T, which only an addition reads."""
    state, canonical = core.group.state, core.field.canonical
    addend = choices["addend"]
    bounds = Interface((state,), canonical)
    kernels = {"addend": make_kernel("edwards_addend", addend.program, known, bounds, addend)}
    for job, highs in (("dbl", (state,)), ("add", (state, canonical))):
        choice, whole = choices[job], choices[job].program
        bounds = replace(core.selector.interface(choice, state), inputs=highs)
        for name, program in ((job, whole), (f"{job}_xyz", without_t(whole))):
            kernels[name] = make_kernel(f"edwards_{name}", program, known, bounds, choice, hot=True)
    return kernels


def without_t(program: Program) -> Program:
    """Drop the last result of a formula. The other three stand for the same element."""
    return drop_unused(replace(program, outputs=program.outputs[:3]))


def _is_faster(core: LibraryCore, kernels: dict[str, Kernel]) -> bool:
    """Compare the estimates for a few doublings and one addition with those on the inner model."""
    assert core.group.system
    planner, state = core.selector.planner, core.group.state
    counts = {"dbl_xyz": DOUBLINGS_PER_ADDITION - 1, "dbl": 1, "add_xyz": 1}
    cost = sum(
        count * estimate(_network(kernels[name]), planner, kernels[name].interface, state)
        for name, count in counts.items()
    )
    return cost < core.selector.ladder_cost(core.group.system.name, state)


def _packed_paths(
    core: LibraryCore,
    known: Specialisation,
    choices: dict[str, Choice],
    scalar: dict[str, Kernel],
    public: bool,
) -> tuple[VectorPath, ...]:
    """Return a path with the products of each formula in lanes, if that is estimated to win."""
    field = core.field
    if not (whole := core.packing_unit) or not isinstance(field, PrimeField):
        return ()
    if not (unit := whole.packed(4 * field.degree)):
        return ()
    usual, paths = packing_layout(field, whole) or roomy_layout(field, unit.multiplier), []
    for layout in filter(None, (usual, full_layout(usual))):
        found = (packed_kernel(name, x.program, known, layout, unit) for name, x in choices.items())
        if len(kernels := [*filter(None, found)]) == len(choices):
            path = packed_path(
                field, layout, known, *zip(choices.values(), kernels, strict=True), unit=unit
            )
            if public:
                path = with_public_window(path, layout, known, choices["add"].program, (0, 3))
            paths.append((_MARGIN * cycles(kernels[0]), path))
    alone = scalar_cycles(core.selector.planner, _network(scalar["dbl_xyz"]))
    return tuple(path for time, path in sorted(paths, key=lambda x: x[0])[:1] if time <= alone)


def _packed_per_bit(path: VectorPath) -> dict[str, float]:
    counts = {"dbl": _MARGIN, "add": _MARGIN / DOUBLINGS_PER_ADDITION}
    steps = [(x, counts[x.name]) for x in path.kernels if x.name in counts]
    return window_cycles(path.target, steps)


def _network(kernel: Kernel) -> Network:
    return place(kernel.program, kernel.known, kernel.style)
