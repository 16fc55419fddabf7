"""Sums of any points of a Kummer variety, and in genus 2 multiplication through the surface."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Self

from flint import fmpz_mod_ctx, fmpz_mod_mat

from mumford.algorithms.base import Algorithm, LibraryCore
from mumford.algorithms.glv import find_endomorphism
from mumford.algorithms.kernels import Kernel
from mumford.algorithms.kummer import KummerLadder, member_of
from mumford.curves import Curve
from mumford.curves.scalings import kummer_constants
from mumford.formulas.proofs import require_sums_proof
from mumford.passes.bounds import Interface
from mumford_core.fields.finite import integer
from mumford_core.ir.exports import Callee, Export, Parameter, Section, Timing, Type
from mumford_core.ir.program import FieldOp, FieldStep, Program
from mumford_core.ir.specialisation import Specialisation
from mumford_core.language.procedures import Constant
from mumford_core.language.sums import sums
from mumford_verify.prover.kummer.forms import upper
from mumford_verify.prover.kummer.points import FamilyMember

_A, _B, _D, _S = (Parameter(name, Type.KUMMER_POINT) for name in "abds")
_R = Parameter("r", Type.KUMMER_POINT, written=True)
_SECTION = Section(
    "Elements up to their sign, on the Kummer variety",
    (
        Export("kummer_diff_add", (_R, _A, _B, _D), Callee("surface_add"), Timing.CONSTANT,
               "r = a + b, given d = a - b, for any a and b. If d is neither their sum nor their"
               " difference, r is neutral. {timing}."),
        Export("kummer_is_sum", (_A, _B, _S), Callee("surface_is_sum"), Timing.CONSTANT,
               "1 if s is a + b or a - b, and else 0. {timing}.", returns_status=True),
    ),
)  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class KummerSums(Algorithm):
    name = "sums"
    needs_pairs = True

    recovers: bool  # whether elements are multiplied through the variety

    @property
    def parts(self) -> tuple[str, ...]:
        return ("kummer_sums.proc", *["recover_surface.proc"] * self.recovers)

    def constants(self) -> dict[str, Constant]:
        return {kernel.name.upper(): kernel.constant for kernel in self.kernels}

    @classmethod
    def plan(cls, core: LibraryCore) -> Self | None:
        curve = core.subject
        if not (isinstance(curve, Curve) and (constants := next(kummer_constants(curve), None))):
            return None
        proved, member, size = sums(curve.genus), member_of(curve, constants), 2**curve.genus
        digest = require_sums_proof(proved).digest
        entries = dict(zip(upper(size), proved.forms.outputs, strict=True))
        square = tuple(entries[min(i, j), max(i, j)] for i in range(size) for j in range(size))
        programs = {"forms": replace(proved.forms, outputs=square)}
        faster = {}
        if proved.recovery:
            programs |= {"general": _to_general(member, curve.p), **proved.recovery._asdict()}
            secret = ["mul_regular", *["mul_subgroup"] * bool(curve.order)]
            faster = dict.fromkeys(secret, Callee("recover_mul"))
            if core.leaves_method_open and not find_endomorphism(curve):
                faster["mul_vartime"] = Callee("recover_mul_vartime")
        f = {f"f{i}": integer(x) for i, x in enumerate(member.f)}
        known, canonical = Specialisation(curve.base, constants | f), core.field.canonical
        return cls(
            section=_SECTION,
            takes_over=faster,
            public_share=0.45,  # where its ladder is packed
            kernels=tuple(
                Kernel(
                    f"kummer_{job}", x, known, Interface((canonical,) * len(x.inputs), canonical)
                )
                for job, x in programs.items()
            ),
            claims=(f"{proved.id} ({digest[:16]}) equals Cantor's algorithm, unless p is 2",),
            summary=f"the Kummer ladder in {', '.join(faster)}" if faster else "",
            recovers=bool(proved.recovery),
        )


@dataclass(frozen=True, kw_only=True)
class KummerBatches(Algorithm):
    """Where `mul_vartime` runs a ladder, its batches run those ladders in lanes."""

    name = "surface batch"
    needs_pairs = True

    @property
    def parts(self) -> tuple[str, ...]:
        return ("recover_batch.proc",)

    @classmethod
    def plan(cls, core: LibraryCore) -> Self | None:
        earlier = core.planned
        if any(isinstance(x, KummerLadder) and x.vectors.across for x in earlier) and any(
            isinstance(x, KummerSums) and "mul_vartime" in x.takes_over for x in earlier
        ):
            return cls(takes_over={"mul_batch_vartime": Callee("recover_mul_batch")})
        return None


def _to_general(member: FamilyMember, p: int) -> Program:
    """Return the inverse of the linear map from general Kummer coordinates to the surface's."""
    field, names = fmpz_mod_ctx(p), member.surface.model.point
    size = range(len(names))
    images = [member.run(member.surface.linear, [field(int(i == j)) for i in size]) for j in size]
    inverse = fmpz_mod_mat([list(x) for x in images], field).inv()
    steps, outputs = [FieldStep(FieldOp.INPUT, name=name) for name in names], []
    for j in size:
        for i in size:
            steps.append(FieldStep(FieldOp.SCALE, (i,), Fraction(int(inverse[i, j]))))
            if i > 0:
                steps.append(FieldStep(FieldOp.ADD, (len(steps) - 2, len(steps) - 1)))
        outputs.append(len(steps) - 1)
    return Program(tuple(steps), (tuple(names),), tuple(outputs))
