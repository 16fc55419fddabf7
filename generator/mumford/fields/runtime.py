"""The procedures and hand-written C that each kind of field needs, and their dependencies."""

from dataclasses import dataclass

from mumford_core.ir.exports import Source


@dataclass(frozen=True)
class FieldRuntime:
    """The generated routines stand after `primitives`, and `algorithms` call those routines."""

    primitives: tuple[Source, ...]
    algorithms: tuple[Source, ...]
    inversion: str = "field_inv_vartime"  # the procedure that a kernel calls to invert


WORD = Source("word.c")
_CPU = Source("cpu.c", (WORD,))
_CARRIES = Source("carries.c", (WORD,))
_LONG = Source("long.c", (_CARRIES,))
_BITS = Source("limbs.c", (WORD,))
_WORDS = Source("words.proc", (_CARRIES, _BITS))
_OPERATIONS = Source("operations.proc", (_WORDS,))
LIMBS = Source("limbs.proc", (_WORDS,))
SCANS = Source("scan.proc", (_OPERATIONS, Source("scan.c", (_CPU,))))
FIELD = Source("field.proc", (Source("looped.proc", (_OPERATIONS, LIMBS)),))
_INVERSION = Source("inversion.c", (_CPU,))
_SIGNED = Source("signed.c", (_CARRIES,))
DIVSTEPS_RUNTIME = (_INVERSION, _SIGNED)
_DIVSTEPS = Source("divsteps.proc", (FIELD, *DIVSTEPS_RUNTIME))
_INVERSE = Source("inverse.proc", (FIELD, Source("gcd.proc", (FIELD, _INVERSION, _SIGNED))))
_PAIRS = Source("pairs.c", (WORD,))
_ALMOST = Source("almost.c", (_CPU, _PAIRS))
_BINARY = Source("binary.proc", (FIELD, SCANS))
_ALMOST_INVERSE = Source("almost.proc", (_BINARY, _ALMOST))

PRIME = FieldRuntime(
    primitives=(WORD, _CPU, _CARRIES, _LONG),
    algorithms=(
        _DIVSTEPS,
        _INVERSE,
        Source("prime.proc"),
        Source("sqrt.proc", (_INVERSE,)),
        Source("inverses.proc", (_INVERSE,)),
    ),
)
EXTENSION = FieldRuntime(
    primitives=PRIME.primitives,
    algorithms=(_DIVSTEPS, _INVERSE, Source("extension.proc"), *PRIME.algorithms[3:]),
    inversion="field_inv_coefficient_vartime",
)
BINARY = FieldRuntime(
    primitives=(WORD, _CPU, _LONG, Source("carryless.c", (_CARRIES,)), _PAIRS),
    algorithms=(Source("inverses.proc", (_ALMOST_INVERSE,)),),
)
