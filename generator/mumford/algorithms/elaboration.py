"""Elaborating a module's procedures: the files that it holds, and the constants that they read."""

from collections.abc import Sequence
from pathlib import Path

from mumford.algorithms.called import CALLED, called_source
from mumford.algorithms.compact import compact_source, interpreter_constants
from mumford.algorithms.field import squaring_maps
from mumford.algorithms.lane_calls import LaneCalls
from mumford.algorithms.module import Module
from mumford.machine import ADX, X86_64
from mumford.machine.speeds import FAMILIES
from mumford_core.curve import Curve
from mumford_core.errors import fault
from mumford_core.fields.spec import FixedField
from mumford_core.ir.procedures import ProcedureFile
from mumford_core.language.procedures import Constant, VectorCopy, elaborate
from mumford_core.language.procedures.namespace import SourceFile

PROCEDURES = Path(__file__).with_name("procedures")


def elaborate_module(module: Module, multiples: Sequence[int]) -> tuple[ProcedureFile, ...]:
    """Elaborate each file of procedures. `multiples` are the stored multiples of a run-time p."""
    field, core, subject = module.field, module.core, module.subject
    size = field.elements.size if isinstance(field.elements, FixedField) else 0
    scans = bool(core and core.scanning_targets)
    vector_maps = scans and field.limbs >= 4  # a row then fills a vector, and a third map pays
    constants: dict[str, Constant] = {
        "LANGUAGE": module.options.language,
        # Whether the procedures that are marked `@assembled` get their assembly.
        "ASSEMBLES": module.options.language == "c"
        and bool({ADX, X86_64} & {*module.target.paths}),
        "SCAN_VECTORS": scans,
        "CPU_FAMILIES": len(FAMILIES),
        "WORD_BITS": field.word_bits,
        "FIELD_BITS": field.bits,
        "LIMBS": field.limbs,
        "DEGREE": field.degree,  # FIELD_BITS and LIMBS are those of one coefficient
        "SIZE_BITS": size.bit_length(),
        "SIZE_WORDS": field.words(size, -(-size.bit_length() // field.word_bits)),
        "TOP_POWER": field.extension.top_power if field.extension else None,
        "BINARY": field.binary,
        "SQUARING_MAPS": () if module.options.small else squaring_maps(field, 2 + vector_maps),
        "MAPS_IN_VECTORS": vector_maps,
        "WIDE_SUMS": True,
        "SMALL": module.options.small,
        "LOOPED": module.is_looped,
        **interpreter_constants(module.compact_kernels.values()),
        "MONTGOMERY": field.radix > 1,
        "RUNTIME": field.prime is None,
        "PRIME": field.prime,
        "MULTIPLES": tuple(field.words(x, field.limbs + 1) for x in multiples),
        "FIELD_CONSTANTS": field.constants if field.prime else None,
        "MAPPED": True,  # whether the inner model may differ from the user's
        "GENUS": core.subject.genus if core else 0,
        # The name of the procedure behind each export, after any algorithm has taken it over.
        "CALLEES": {name: export.body.name for name, export in module.exports.items()},
    }
    given = [each.constants() for each in module.algorithms]
    if core:
        constants["POINT_BYTES"], constants["COMPRESSED_BYTES"] = core.encoded_bytes
        given.append(core.constants)
    if core and isinstance(subject, Curve):
        stored = core.model.stored_curve(subject)
        constants |= {"CURVE_CONSTANTS": stored, "MAPPED": core.model.is_mapped(subject)}
    for each in given:
        for name in each.keys() & constants.keys():
            raise fault(f"two algorithms define the constant {name}")
        constants |= each
    genus = core.subject.genus if core else 0
    lanes = {x.name: LaneCalls(x, field).copy(PROCEDURES, genus) for x in module.vector_paths}
    copies: dict[str, SourceFile | VectorCopy] = {**lanes}
    copies |= {x.kernel.name: x.copy(PROCEDURES) for x in module.user_kernels}
    if module.compact_kernels:
        copies[CALLED] = compact_source(module.compact_kernels)
    elif field.extension and module.calls_operations:
        copies[CALLED] = called_source(module.kernels, field.extension)
    fields = {x.name: x for each in module.algorithms for x in each.field_copies(PROCEDURES)}
    names = (x for x in module.parts if x.endswith(".proc") or x in copies or x in fields)
    own = {x.name: x for y in (core.model.folders if core else ()) for x in y.glob("*.proc")}
    paths = (copies.get(x) or fields.get(x) or own.get(x) or PROCEDURES / x for x in names)
    files = elaborate(paths, constants, field.element_words)
    return (*files, *(x for each in module.algorithms for x in each.derived_files(files)))
