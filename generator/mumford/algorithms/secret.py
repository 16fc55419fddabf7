"""Multiplication by a secret scalar: `mul` in genus 1, and `mul_regular` in a higher genus."""

from dataclasses import dataclass, replace
from itertools import chain
from typing import Self

from flint import fmpz

from mumford.algorithms.base import Algorithm, LibraryCore
from mumford.algorithms.kernels import Kernel, group_kernels, standard
from mumford.algorithms.window import loop_constants, loop_kernels
from mumford.curves import Curve
from mumford.fields.runtime import SCANS, WORD
from mumford.formulas.selection import Selector
from mumford.passes.bounds import Interface
from mumford_core.ir.exports import Callee, Export, Section, Source, Timing
from mumford_core.ir.parameters import RESULT, SCALAR, A
from mumford_core.ir.program import FieldOp, Program
from mumford_core.language import Coordinates
from mumford_core.language.builder import ProgramBuilder
from mumford_core.language.procedures import Constant

_CONTRACTS = {
    Timing.CONSTANT: "r = k*a, for any k and any a. {timing} in k, whose traces are wiped from the"
    " stack; len and a are taken to be public.",
    Timing.GUARDED: "r = k*a, for any k and any a. {timing}, which is rare for a random a of full"
    " weight but which a chosen a can force. Traces of k are wiped from the stack.",
    Timing.VARIABLE: "r = k*a. No formula serves this curve, so: variable time.",
}
_IN_SUBGROUP = (
    " Requires that the curve's `order` times a is zero. That is not checked, and for any other a"
    " the result may be a wrong element."
)
_TESTED_SHARE = 6  # a cofactor is worth a test if the order has at least so many times its bits


@dataclass(frozen=True, kw_only=True)
class SecretWindow(Algorithm):
    name = "secret"
    parts = ("secret.proc",)
    sources = (Source("secret.c", (WORD,)), SCANS)

    window: int
    steps: dict[str, Kernel]  # the kernel for each job; none if no formula serves
    stated_pieces: int = 1  # into which the maps of a curve's file may split a scalar
    prime_order: int = 0  # of an elliptic curve's subgroup, or 0
    cofactor: int = 0  # 0 unless it is certain, and short enough to multiply each point by

    def constants(self) -> dict[str, Constant]:
        return {
            "SECRET_WINDOW": self.window,
            "STATED_PIECES": self.stated_pieces,
            "SECRET_ORDER_BITS": self.prime_order.bit_length(),
            "SECRET_COFACTOR": self.cofactor,
            "SECRET_COFACTOR_BYTES": self.cofactor.to_bytes((self.cofactor.bit_length() + 7) // 8),
            **loop_constants("SECRET", self.steps),
        }

    @classmethod
    def plan(cls, core: LibraryCore) -> Self:
        genus, group, selector = core.subject.genus, core.group, core.selector
        window = secret_window(core)
        # The public loop's kernels serve, unless they invert or are the user's. The total addition
        # of genus 1 relies on guards that fire only when they must, which a proof does not ask.
        inverts = any(kernel.inverts for kernel in group.kernels.values() if kernel.hot)
        shared = group.system and not inverts and not (selector.own and genus == 1)
        if not shared:
            options = replace(selector.options, formulas=(), recipes={}, coords=standard(selector))
            selector = Selector(genus, selector.known, selector.planner, options)
            if standard(selector) not in selector.systems():
                return cls(section=_section(core, Timing.VARIABLE), window=window, steps={})
            group = group_kernels(selector)
        assert group.system is not None
        used = loop_kernels(group)
        kernels = []
        if not shared:
            used = {job: replace(x, name=f"secret_{job}", hot=False) for job, x in used.items()}
            kernels = [*used.values()]
        prime_order, cofactor = _known_order(core)
        if genus == 1:
            madd = replace(used["madd"], name="secret_compare", choice=None)
            if not shared:  # then the field cannot settle what these kernels leave
                bounds = Interface(madd.interface.inputs, core.field.canonical)
                madd = replace(madd, interface=bounds)
            always = madd.hot and not cofactor  # whether `mul` takes it for every digit
            program = _compared(madd.program, group.system)
            used["compare"] = replace(madd, program=program, hot=always, refined=always)
            kernels.append(used["compare"])
        return cls(
            section=_section(core, Timing.GUARDED),
            kernels=tuple(kernels),
            choices=tuple(x.choice for x in kernels if x.choice),
            claims=tuple(x.choice.claim for x in kernels if x.choice),
            window=window,
            steps=used,
            stated_pieces=2 ** len(core.subject.endomorphisms)
            if isinstance(core.subject, Curve)
            else 1,
            prime_order=prime_order,
            cofactor=cofactor,
        )


def secret_window(core: LibraryCore) -> int:
    return 4 if core.subject.genus * core.field.elements.bits < 300 else 5


def _section(core: LibraryCore, timing_above_genus_1: Timing) -> Section:
    curve = core.subject
    name, timing = "mul_regular", timing_above_genus_1
    if curve.genus == 1:
        name, timing = "mul", Timing.CONSTANT
    elif isinstance(curve, Curve) and curve.kummer:  # KummerSums takes these functions over
        timing = Timing.CONSTANT
    parameters, contract = (RESULT, replace(A, public=True), *SCALAR), _CONTRACTS[timing]
    exports = [Export(name, parameters, Callee("secret_mul"), timing, contract)]
    if isinstance(curve, Curve) and curve.order:
        contract = contract.replace("any a.", "any a of the subgroup.") + _IN_SUBGROUP
        callee = Callee("secret_mul_subgroup")
        exports.append(Export("mul_subgroup", parameters, callee, timing, contract))
    guarded = (replace(export, fall_back="secret_fall_back") for export in exports)
    return Section("Secret scalars", tuple(guarded))


def _compared(madd: Program, system: Coordinates) -> Program:
    """Return the addition with two more results, which are 0 just if its operands are equal.

    They compare X and Y, which come first in each shipped system, at the scale of the first
    operand. The addition does that too, so they cost little.
    """
    build = ProgramBuilder()
    first, second = ([build.emit(FieldOp.INPUT, name=x) for x in each] for each in madd.inputs)
    values = dict(zip(chain(*madd.inputs), (*first, *second), strict=True))
    own = dict(zip(system.variables, first, strict=True))
    scales = [own[name] for name in system.scales]
    scaled = dict(zip(chain(*system.embed.inputs), (*second, *scales), strict=True))
    pairs = zip(first, build.inline(system.embed, scaled), strict=True)
    differences = [build.sub(x, y) for x, y in pairs][: len(second)]
    return build.program(madd.inputs, [*build.inline(madd, values), *differences])


def _known_order(core: LibraryCore) -> tuple[int, int]:
    """Return an elliptic curve's prime order and its cofactor, with 0 for what is of no use."""
    curve = core.subject
    if not (isinstance(curve, Curve) and curve.genus == 1 and curve.order):
        return 0, 0
    if curve.order <= 2**8 or not fmpz(curve.order).is_probable_prime():
        return 0, 0
    # Only a prime wider than Hasse's interval fixes the order of the whole group.
    cofactor = (curve.cofactor or 0) if curve.order**2 > 16 * curve.size else 0
    short = _TESTED_SHARE * cofactor.bit_length() <= curve.order.bit_length()
    return curve.order, cofactor if short else 0
