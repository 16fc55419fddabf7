"""Multiplication on an elliptic curve through the endomorphisms that its file states."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from mumford.algorithms.base import Algorithm, LibraryCore
from mumford.algorithms.edwards import EdwardsWindow
from mumford.algorithms.glv import find_endomorphism, subgroup_section
from mumford.algorithms.kernels import Kernel
from mumford.algorithms.packed import PackedWindow
from mumford.algorithms.secret import SecretWindow
from mumford.algorithms.splitting import Splitting
from mumford.curves import Curve
from mumford.curves.forms import complete_form
from mumford.curves.glv import SplitPlan, Unusable
from mumford.curves.glv.kernels import constants_of, read_map, stated_plan
from mumford.curves.glv.planes import Plane, complete_plane, inner_plane
from mumford.passes.bounds import Interface
from mumford.passes.descent import descend
from mumford_core.ir.exports import Callee
from mumford_core.ir.specialisation import Specialisation
from mumford_core.language.procedures import Constant

_LONGEST_FUSED = 1500  # steps over the prime field; a longer map calls shared routines
_SHARES = {2: 0.8, 4: 0.65}  # the time with so many pieces, over that of a whole public scalar


@dataclass(frozen=True, kw_only=True)
class StatedMaps(Algorithm):
    """Splits scalars, and leaves short ones and poles to the algorithms before it."""

    name = "stated"
    is_for_speed = True
    needs_pairs = True
    wraps = True

    plane: Plane | None = None  # the model that the kernels compute on; None if no map is used
    splitting: Splitting | None = None
    on_edwards: bool = False  # whether that model is a complete Edwards one
    in_lanes: bool = False  # whether an earlier algorithm has packed formulas for the pieces
    unsplit: Mapping[str, Callee] = field(default_factory=dict)  # what earlier ones took over

    @property
    def parts(self) -> tuple[str, ...]:
        return ("split.proc", "stated.proc") if self.plane else ()

    def constants(self) -> dict[str, Constant]:
        if not self.splitting:
            return {}
        earlier = {job: x.name for job, x in self.unsplit.items()}
        return self.splitting.constants() | {
            "STATED_IMAGES": tuple(x.constant for x in self.kernels),
            "STATED_EDWARDS": self.on_edwards,
            "STATED_LANES": self.in_lanes,
            "STATED_TOTAL": bool(self.splitting.plan.group),
            "UNSPLIT_MUL": earlier.get("mul", "secret_mul"),
            "UNSPLIT_MUL_SUBGROUP": earlier.get("mul_subgroup", "secret_mul_subgroup"),
            "UNSPLIT_MUL_VARTIME": earlier.get("mul_vartime", "ladder_mul"),
        }

    @classmethod
    def plan(cls, core: LibraryCore) -> Self | None:
        curve = core.subject
        if not (isinstance(curve, Curve) and curve.endomorphisms):
            return None
        if (phi := find_endomorphism(curve)) and isinstance(phi.plan, SplitPlan):
            return cls(summary="no stated map is used, as one that Mumford finds costs less")
        if not any(isinstance(x, SecretWindow) and x.steps for x in core.planned):
            return cls(summary="no stated map is used: no formula serves this curve")
        try:
            plan = stated_plan(curve)
        except Unusable as reason:
            return cls(summary=f"no stated map is used: {reason}")
        on_edwards = any(isinstance(x, EdwardsWindow) for x in core.planned)
        form = complete_form(curve) if on_edwards else None
        plane = complete_plane(curve, form) if form else inner_plane(curve)
        kernels = tuple(_kernel(core, plane, i) for i in range(len(curve.endomorphisms)))
        jobs = ["mul_subgroup", *["mul"] * bool(plan.group)]
        jobs += ["mul_vartime"] * bool(plan.group and core.leaves_method_open)
        faster = {job: Callee(f"stated_{job}") for job in jobs}
        public = Callee("stated_mul_subgroup_vartime")
        if phi:  # then `Glv` offers that function
            faster["mul_subgroup_vartime"] = public
        terms, uses = (
            len(plan.subgroup.basis),
            (("mul", plan.group), ("mul_subgroup", plan.subgroup)),
        )
        sizes = ", ".join(f"{each.piece_bits} bits in {name}" for name, each in uses if each)
        packing = (x for x in core.planned if isinstance(x, EdwardsWindow | PackedWindow))
        return cls(
            section=None if phi else subgroup_section(public),
            takes_over=faster,
            public_share=core.public_share * _SHARES[terms],
            packed_per_bit={x: y * _SHARES[terms] for x, y in core.packed_per_bit.items()},
            kernels=kernels,
            claims=("each stated map is an endomorphism, with its eigenvalue on the subgroup",),
            summary=f"the maps of the curve's file give {terms} pieces of {sizes}",
            plane=plane,
            splitting=Splitting(plan, core.field),
            on_edwards=bool(form),
            in_lanes=any(x.vector_paths for x in packing),
            unsplit={job: x for each in core.planned for job, x in each.takes_over.items()},
        )


def _kernel(core: LibraryCore, plane: Plane, index: int) -> Kernel:
    curve, top = plane.curve, core.field.canonical
    program = plane.moved(read_map(curve, curve.endomorphisms[index][0]))
    known = Specialisation(curve.base, constants_of(curve))
    hot = len(descend(program, known)[0].steps) <= _LONGEST_FUSED
    return Kernel(f"stated_image_{index}", program, known, Interface((top,), top), hot=hot)
