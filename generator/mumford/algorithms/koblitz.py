"""Multiplication on a Koblitz curve, by expanding the scalar in powers of the Frobenius map."""

from dataclasses import dataclass, replace
from typing import Self

from mumford.algorithms.base import Algorithm, LibraryCore
from mumford.algorithms.carryless import carryless_paths
from mumford.algorithms.glv import find_endomorphism, squarings
from mumford.algorithms.kernels import Kernel, Purpose, make_kernel, with_ones, without_guards
from mumford.algorithms.secret import secret_window
from mumford.curves import Curve
from mumford.curves.glv.frobenius import TauExpansion, koblitz_ring
from mumford.passes.bounds import Interface
from mumford.passes.placement import Reduction
from mumford_core.ir.exports import Callee
from mumford_core.language.procedures import Constant

_SYSTEM = "lopez-dahab"  # in which tables are filled, and the last additions are made
_IN_LANES = ("lanes_pairs.proc", "lanes_frobenius.proc")
_FORMULAS = {
    "add": "g1/lambda/madd-binary-hx",
    "join": "g1/lambda/add-binary-hx",
    "enter": f"g1/lambda/from-{_SYSTEM}-binary",
    "leave": f"g1/{_SYSTEM}/from-lambda-binary",
}


@dataclass(frozen=True, kw_only=True)
class Koblitz(Algorithm):
    name = "koblitz"
    is_for_speed = True
    needs_pairs = True

    expansion: TauExpansion
    word_bits: int

    @property
    def parts(self) -> tuple[str, ...]:
        return ("frobenius_digits.proc", *(x.name for x in self.vector_paths), "frobenius.proc")

    def constants(self) -> dict[str, Constant]:
        expansion, bits = self.expansion, self.word_bits
        # The first rest takes so many words, with its sign, once it is multiplied for a division.
        words = (expansion.degree // 2 + 4 + (expansion.window + 1) // 2) // bits + 1

        def stored(x: int, count: int) -> tuple[int, ...]:
            return tuple((x >> bits * i) % 2**bits for i in range(count))

        period = expansion.ring.period(expansion.degree)
        quotients = bytes(128 + x for d in expansion.signed_digits for x in expansion.quotient(d))
        packed = stored(int.from_bytes(quotients, "little"), 8 * len(quotients) // bits)
        return {
            **{kernel.name.upper(): kernel.constant for kernel in self.kernels},
            "FROBENIUS_ROOT": expansion.root,
            "FROBENIUS_WORDS": words,
            "FROBENIUS_LENGTH": expansion.length,
            "FROBENIUS_UNSAFE": min(expansion.unsafe, expansion.length - 1),
            "FROBENIUS_HALF": expansion.half,
            "HALVES_PATHS": (),
            "FROBENIUS_LINKS": expansion.chain,
            "FROBENIUS_PERIOD_WORDS": tuple(stored(x, words) for x in period),
            "FROBENIUS_QUOTIENT_WORDS": tuple((x,) for x in packed),
            "FROBENIUS_CONJUGATE_WORDS": tuple(
                (x % 2**bits, y % 2**bits) for x, y in expansion.conjugate
            ),
        }

    @classmethod
    def plan(cls, core: LibraryCore) -> Self | None:
        if not (expansion := find_expansion(core)):
            return None
        selector, state, canonical = core.selector, core.group.state, core.field.canonical
        choices = {job: x for job, name in _FORMULAS.items() if (x := selector.shipped(name))}
        known, lazy = selector.known, choices["add"].style.reduction is Reduction.LAZY
        programs = {job: without_guards(x.program) for job, x in choices.items()}
        programs["add"] = with_ones(programs["add"], {programs["add"].inputs[1][-1]})
        programs |= {"once": squarings("XYZ", 1), "window": squarings("XYZ", expansion.window)}

        def kernel(job: str, interface: Interface, hot: bool = False) -> Kernel:
            name, choice = f"frobenius_{job}", choices.get(job)
            purpose = Purpose.LEAVE if job == "leave" else None
            return make_kernel(name, programs[job], known, interface, choice, hot, purpose)

        looped = {job: (programs[job], choices["add"].style) for job in ("add", "window")}
        looped["raise"] = squarings("XZ", expansion.window), choices["add"].style
        paths = tuple(carryless_paths(core, "halves", looped)) if expansion.half else ()
        if not paths:
            del choices["join"]
        faster = dict.fromkeys(("mul", "mul_subgroup"), Callee("frobenius_mul"))
        if core.leaves_method_open:
            public = ("mul_vartime", "mul_subgroup_vartime")
            faster |= dict.fromkeys(public, Callee("frobenius_mul_vartime"))
        return cls(
            takes_over=faster,
            public_share=0.65,
            kernels=(
                kernel("add", Interface((state, canonical), state, lazy), hot=True),
                kernel("window", Interface((state,), state, lazy), hot=True),
                kernel("once", Interface((state,), state, lazy)),
                kernel("enter", Interface((state,), canonical)),
                kernel("leave", Interface((state,), canonical)),
                *([kernel("join", Interface((state, state), state, lazy))] if paths else []),
            ),
            vector_paths=tuple(replace(x, files=_IN_LANES) for x in paths),
            choices=tuple(choices.values()),
            claims=tuple(x.claim for x in choices.values()),
            summary=f"{expansion.length} Frobenius digits in {', '.join(faster)}",
            expansion=expansion,
            word_bits=core.field.word_bits,
        )


def find_expansion(core: LibraryCore) -> TauExpansion | None:
    """Return how scalars are expanded, if the curve and the loop's coordinates allow it."""
    curve, system = core.subject, core.group.system
    if not (isinstance(curve, Curve) and curve.order and (ring := koblitz_ring(curve))):
        return None
    if not (find_endomorphism(curve) and system and system.name == _SYSTEM) or core.selector.own:
        return None
    return TauExpansion(ring, curve.bits, curve.order, secret_window(core))
