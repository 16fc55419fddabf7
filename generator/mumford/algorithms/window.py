"""Multiplication by a public scalar, with a window of signed odd digits."""

from dataclasses import dataclass, replace
from typing import Self

from mumford.algorithms.base import Algorithm, LibraryCore
from mumford.algorithms.kernels import GroupKernels, Kernel, c_name, make_kernel, with_ones
from mumford.algorithms.window_lanes import window_lanes
from mumford.formulas.selection import AFFINE, ladder_roles
from mumford.passes.bounds import Interface
from mumford_core.curve import Curve
from mumford_core.ir.exports import Callee, Export, Section, Timing
from mumford_core.ir.parameters import RESULT, SCALAR, A, B, K, L
from mumford_core.ir.program import FieldOp
from mumford_core.language.procedures import Constant
from mumford_core.options import Method

# A scalar of fewer bits than the first number is fastest with the window that follows it.
_WINDOWS = ((64, 2), (128, 4), (440, 5), (1200, 6))

_COMMON_Z = "g1/jacobian/add-coz"
_CONVERSIONS = ("lift", "norm_before", "norm_after")  # which affine coordinates do not need

_EXPORTS = (
    Export("mul_vartime", (RESULT, A, *SCALAR), Callee("ladder_mul"), Timing.VARIABLE,
           "r = k*a, for a big-endian k of any length and value. {timing}."),
    Export("mul2_vartime", (RESULT, A, *K, B, *L), Callee("ladder_mul2"), Timing.VARIABLE,
           "r = k*a + l*b. {timing}."),
)  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class PublicWindow(Algorithm):
    name = "window"

    method: Method
    width: int
    narrower: tuple[tuple[int, int], ...]  # the widths for shorter scalars, as in _WINDOWS
    steps: dict[str, Kernel]  # the loop's kernels, by job; none if Cantor's algorithm does it all
    table: dict[str, Kernel]  # those that give a table a common Z, by job, if any do
    any_scale: bool  # whether the loop runs on such a table as it is, without an inversion

    @property
    def parts(self) -> tuple[str, ...]:
        """The vector paths also run the loop for secret scalars, so that comes before them."""
        loops = ("recode.proc", "loops.proc", "window.proc", "secret_window.proc")
        return (*loops, *(x.name for x in self.vector_paths), "window_sums.proc")

    def constants(self) -> dict[str, Constant]:
        return {
            "RECODING": self.method.value,
            "LADDER_WINDOW": self.width,
            "NARROWER_WINDOWS": self.narrower,
            "LADDER_ANY_SCALE": self.any_scale,
            "TABLE_ADD": None,
            "WINDOW_PATHS": (),
            **{f"TABLE_{job.upper()}": x.constant for job, x in self.table.items()},
            **loop_constants("LADDER", self.steps),
        }

    @classmethod
    def plan(cls, core: LibraryCore) -> Self:
        subject, asked = core.subject, core.options.window
        method = Method(core.options.method or Method.WNAF)
        bits = subject.genus * core.field.elements.bits
        if isinstance(subject, Curve) and subject.order:
            bits = subject.order.bit_length()
        width = next((size for below, size in _WINDOWS if max(bits, 64) < below), 7)
        width = 2 if core.options.small else width
        width = 2 if method in (Method.BINARY, Method.NAF) else asked or width
        steps, table = loop_kernels(core.group), _table_kernels(core)
        own = [table["add"]] if table else []
        choices, lanes = [x.choice for x in own if x.choice], window_lanes(core)
        if lanes:
            own, choices = [*own, *lanes.kernels], [*choices, *lanes.choices]
        return cls(
            section=Section(core.model.section.title, _EXPORTS),
            kernels=tuple(own),
            vector_paths=lanes.paths if lanes else (),
            choices=tuple(choices),
            claims=tuple(x.claim for x in choices),
            summary=lanes.summary if lanes else "",
            method=method,
            width=width,
            narrower=() if asked else tuple(pair for pair in _WINDOWS if pair[1] < width),
            steps=steps,
            table=table,
            any_scale=bool(table) and steps["dbl"] is table["dbl"] and _reads_only_zeros(steps),
        )


def _table_kernels(core: LibraryCore) -> dict[str, Kernel]:
    """Return a doubling into Jacobian coordinates, and Meloni's addition for two affine points.

    That addition gives their sum, and its first operand again with the Z of that sum.
    """
    selector, kernels = core.selector, core.group.kernels
    choice = selector.shipped(_COMMON_Z)
    if not choice or selector.own or "jacobian_dbl" not in kernels:
        return {}
    program, canonical = choice.program, core.field.canonical
    affine = with_ones(program, {names[-1] for names in program.inputs})
    affine = replace(affine, outputs=affine.outputs[:-1])  # both results have the same Z
    bounds = Interface((canonical, canonical), canonical)
    add = make_kernel("table_add", affine, selector.known, bounds, choice, hot=True)
    return {"lift": kernels["jacobian_lift"], "dbl": kernels["jacobian_dbl"], "add": add}


def _reads_only_zeros(steps: dict[str, Kernel]) -> bool:
    """Whether each constant that the kernels read or assume is 0, and so survives a scaling."""
    for kernel in steps.values():
        names = {x.name for x in kernel.program.steps if x.op is FieldOp.PARAM}
        names |= set(kernel.choice.formula.assumptions if kernel.choice else ())
        if any(kernel.known.coefficients.get(name) != 0 for name in names):
            return False
    return True


def loop_kernels(group: GroupKernels) -> dict[str, Kernel]:
    """Return the kernel for each job of a scalar multiplication's loop."""
    if not group.system:
        return {}
    system = group.system.name
    roles = ladder_roles(system) | {job: job for job in _CONVERSIONS if system != AFFINE}
    return {job: group.kernels[c_name(f"{system}_{role}")] for job, role in roles.items()}


def loop_constants(prefix: str, steps: dict[str, Kernel]) -> dict[str, Constant]:
    """Return a constant for each job, and PREFIX_SIZE, the number of coordinates of the sum."""
    jobs = dict.fromkeys(_CONVERSIONS) | {job: kernel.constant for job, kernel in steps.items()}
    size = steps["dbl"].constant.results if steps else 0
    return {f"{prefix}_SIZE": size, **{f"{prefix}_{job.upper()}": x for job, x in jobs.items()}}
