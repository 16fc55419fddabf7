"""Planning: decide which kernels and algorithms a library holds, and gather them in a module."""

from collections.abc import Sequence
from dataclasses import replace

from mumford.algorithms.bare import BareKernels
from mumford.algorithms.base import Algorithm, LibraryCore
from mumford.algorithms.batch import Batches
from mumford.algorithms.binary_ladder import BinaryLadder
from mumford.algorithms.bitwise import Bitwise
from mumford.algorithms.comb import Comb
from mumford.algorithms.compress import Compression
from mumford.algorithms.edwards import EdwardsWindow
from mumford.algorithms.fiat import FiatNames
from mumford.algorithms.field import field_operations
from mumford.algorithms.glv import Glv
from mumford.algorithms.kernels import Kernel, group_kernels
from mumford.algorithms.koblitz import Koblitz
from mumford.algorithms.kummer import KummerLadder
from mumford.algorithms.kummer_sums import KummerBatches, KummerSums
from mumford.algorithms.maps import MapToCurve
from mumford.algorithms.module import Module
from mumford.algorithms.msm import MultiScalar
from mumford.algorithms.other_models import with_other_models
from mumford.algorithms.packed import PackedWindow
from mumford.algorithms.pieces import Pieces
from mumford.algorithms.scalars import Scalars
from mumford.algorithms.secret import SecretWindow
from mumford.algorithms.stated import StatedMaps
from mumford.algorithms.user_kernels import UserKernel, UserKernels
from mumford.algorithms.window import PublicWindow
from mumford.fields import Field, choose_field
from mumford.formulas.selection import Selector, role
from mumford.machine import Target, find_target, trimmed
from mumford.machine.vectors import offered
from mumford.models import model_for
from mumford.passes.plans import Planner
from mumford_core.curve import Curve
from mumford_core.fields.spec import FieldSpec, FixedField
from mumford_core.ir.specialisation import Specialisation
from mumford_core.language import Formula
from mumford_core.language.kernel_files import KernelFile
from mumford_core.options import Arithmetic, Family, Options, Subject, field_of

# Outputs hold the algorithms in this order, so each may call the procedures of those before it.
ALGORITHMS: list[type[Algorithm]] = [
    PublicWindow,
    Compression,
    Scalars,
    Pieces,
    MapToCurve,
    Glv,
    SecretWindow,
    Koblitz,
    BinaryLadder,
    EdwardsWindow,
    PackedWindow,
    StatedMaps,
    KummerLadder,
    KummerSums,
    Bitwise,
    Comb,
    Batches,
    KummerBatches,
    MultiScalar,
    BareKernels,
]


def plan_module(
    subject: Subject,
    options: Options,
    own: Sequence[Formula],
    kernels: Sequence[KernelFile | Formula] = (),
) -> Module:
    """Choose the formulas and algorithms for a curve, a family of curves or a field alone.

    The user's `kernels` are added, and so are the `own` formulas that nothing else offers.
    """
    module = _library(subject, options, own)
    spare = [x for each in module.algorithms for x in each.spare]
    if module.core and not module.core.model.holds_pairs:
        spare += [(x, module.core.selector.known) for x in own if not role(x)[1]]
    added = [UserKernel.of(x, module.planner, options, known.coefficients) for x, known in spare]
    added += [UserKernel.of(x, module.planner, options, {}) for x in dict.fromkeys(kernels)]
    if not added:
        return module
    return replace(module, algorithms=(*module.algorithms, UserKernels.of(added, module.exports)))


def _library(subject: Subject, options: Options, own: Sequence[Formula]) -> Module:
    target = _target(subject, options)
    if not isinstance(subject, Curve | Family):
        planner = _planner(subject, options)
        operations = _operations(planner.field, planner.field.canonical, options)
        fiat = (FiatNames.for_field(planner.field),) if options.fiat else ()
        pieces = Pieces.for_field(planner.field)
        return Module(subject, options, target, planner, operations, algorithms=(pieces, *fiat))
    selector = selector_for(subject, options, own)
    group = with_other_models(group_kernels(selector), subject, selector)
    core = LibraryCore(subject, model_for(subject).group_model(subject), selector, group)
    suitable = [x for x in ALGORITHMS if core.model.holds_pairs or not x.needs_pairs]
    for each in suitable:
        if algorithm := each.plan(core):
            if options.small and each.is_for_speed:
                algorithm = replace(algorithm, takes_over={}, summary="")
            core = replace(core, planned=(*core.planned, algorithm))
            if "mul_vartime" in algorithm.takes_over:
                share, per_bit = algorithm.public_share, algorithm.packed_per_bit
                core = replace(core, public_share=share, packed_per_bit=per_bit)
    operations = _operations(core.field, core.group.state, options)
    return Module(subject, options, target, selector.planner, operations, core, core.planned)


def selector_for(subject: Curve | Family, options: Options, own: Sequence[Formula]) -> Selector:
    """Return the selector of formulas, which prefers the user's `own` to the shipped ones."""
    planner = _planner(subject, options)
    coefficients = model_for(subject).group_model(subject).known_coefficients(subject)
    known = Specialisation(field_of(subject), coefficients)
    return Selector(subject.genus, known, planner, options, own)


def _planner(subject: Subject, options: Options) -> Planner:
    word_bits = find_target(options.target).word_bits
    genus = subject.genus if isinstance(subject, Curve) else 0
    spec = field_of(subject)
    by_montgomery = _loops(spec, options) and not spec.binary
    arithmetic = Arithmetic.MONTGOMERY if by_montgomery else options.arithmetic
    return Planner(choose_field(spec, word_bits, arithmetic, genus))


def _loops(spec: FieldSpec, options: Options) -> bool:
    """Whether the field's operations are to be loops, which `--arithmetic folding` declines."""
    is_free = options.arithmetic != Arithmetic.FOLDING and not options.fiat
    return options.small and isinstance(spec, FixedField) and is_free


def _operations(field: Field, state: int, options: Options) -> tuple[Kernel, ...]:
    return () if _loops(field.elements, options) else field_operations(field, state)


def _target(subject: Subject, options: Options) -> Target:
    binary = field_of(subject).binary
    has_batches = isinstance(subject, Curve | Family) or options.kernels
    vectors = offered(options.target, binary) if has_batches else ()
    target = trimmed(find_target(options.target, binary), options, [x.name for x in vectors])
    return replace(target, paths=target.paths[-1:]) if options.small else target
