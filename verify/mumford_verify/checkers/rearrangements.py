"""Changes of curve model, lifts and changes of layout keep the elements that they act on."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from mumford_core.curve import Curve
from mumford_core.errors import fault
from mumford_core.fields.finite import coefficients, integer
from mumford_core.fields.spec import AnyPrime, FixedField
from mumford_core.ir.program import FieldOp, Program
from mumford_core.language import Coordinates
from mumford_core.language.builder import ProgramBuilder
from mumford_verify.checkers.values import Algebra

Equation = tuple[Sequence[int], Sequence[int]]  # the f and h of y^2 + h*y = f
SPLIT = 1  # the kind of a model with two rational points at infinity


class Change(NamedTuple):
    """The point (X, scale*y + offset(X)) is the image of (slope*X + shift, y)."""

    slope: int
    slope_inverse: int
    shift: int
    scale: int
    offset: Sequence[int]


def check_model_change(
    base: FixedField, outer: Equation, inner: Equation, inward: Change, outward: Change
) -> None:
    """Prove that two changes are isomorphisms between two equations, and undo each other."""
    field = base.arithmetic
    x = field.polynomial([0, 1])

    def parts(change: Change) -> tuple[Any, Any, Any]:
        if field.element(change.slope) * field.element(change.slope_inverse) != 1:
            raise fault("a change of model holds a wrong inverse")
        line, offset = ([change.shift, change.slope], list(change.offset))
        return field.polynomial(line), field.element(change.scale), field.polynomial(offset)

    for source, target, change in ((outer, inner, inward), (inner, outer, outward)):
        line, scale, offset = parts(change)
        f, h = (field.polynomial(list(each)).compose(line) for each in source)
        image = (f * scale**2 + h * offset * scale - offset**2, h * scale - offset - offset)
        if image != tuple(field.polynomial(list(each)) for each in target):
            raise fault("a change of model does not lead to the other equation")
    (there, scale, offset), (back, unscale, added) = parts(inward), parts(outward)
    rest = offset.compose(back) * unscale + added
    if there.compose(back) != x or scale * unscale != 1 or rest != 0:
        raise fault("the changes of model do not undo each other")


def check_edwards_model(
    base: FixedField, f: Sequence[int], constants: Sequence[int], complete: bool = True
) -> None:
    """Prove that a map leads from y^2 = f to a*x^2 + y^2 = 1 + d*x^2*y^2, which may be `complete`.

    The constants are a, d, root, e and factor. The image of (root + w, v) is x = factor*w/v and
    y = (w - e)/(w + e), which is birational unless e or factor is 0.
    """
    field = base.arithmetic
    a, d, root, e, factor = map(field.element, constants)
    half = (base.size - 1) // 2
    if complete and (a**half != 1 or d**half != -1):
        raise fault("the Edwards model is not complete")
    w = field.polynomial([0, 1])
    vv, xx = field.polynomial(list(f)).compose(w + root), w * w * factor**2
    top, bottom = (w - e) ** 2, (w + e) ** 2
    if e * factor == 0 or xx * bottom * a + top * vv != bottom * vv + xx * top * d:
        raise fault("the map to the Edwards model does not land on it")


def check_edwards_form(curve: Curve, f: Sequence[int], stored: Sequence[int]) -> None:
    """Prove that stored constants map y^2 = f to the curve a*x^2 + y^2 = c^2*(1 + d*x^2*y^2).

    Stored are a, c, c^2*d, a shift, an e and a factor.
    """
    base, (a, c, d) = curve.base, curve.form_constants
    *own, shift, e, factor = map(base.arithmetic.element, stored)
    if own != [a, c, c * c * d]:
        raise fault("the stored Edwards curve is another one")
    # The coordinates x/c and y/c lie on the model without a c.
    constants = (a, d * c**4, -shift, e, factor / c)
    check_edwards_model(base, f, [*map(integer, constants)], complete=False)


def check_even_degree_maps(
    base: FixedField, outer: Equation, genus: int, stored: Sequence[Any]
) -> None:
    """Prove the maps from an even-degree model to the middle one, and on to any of odd degree.

    `stored` are the members of a `Curve`: those of the inner model, and then four of the move.
    """
    field, (*inner, user, middle, (matrix, scale, unscale, offset), moved) = base.arithmetic, stored
    f, h, plus, new_f, new_h, new_plus, added = (
        field.polynomial(list(x)) for x in (*user[:3], *middle[:3], offset)
    )
    a, b, c, d, scale, unscale = map(field.element, (*matrix, scale, unscale))
    above, below = field.polynomial([0, 1]) * a + b, field.polynomial([0, 1]) * c + d

    def image(form: Any, weight: int) -> Any:
        degree = weight * (genus + 1)
        terms = (above**i * below ** (degree - i) * form[i] for i in range(degree + 1))
        return sum(terms, form * 0) * scale**weight

    wanted = (image(f, 2) + (image(h, 1) - added) * added, image(h, 1) - added - added)
    is_given = [f, h] == [field.polynomial(list(x)) for x in outer]
    is_invertible = a * d - b * c == 1 and scale * unscale == 1
    if not (is_given and is_invertible and (new_f, new_h) == (wanted if moved else (f, h))):
        raise fault("the move of an even-degree curve does not lead to its middle model")
    for on_f, on_h, y, kind in ((f, h, plus, user[3]), (new_f, new_h, new_plus, middle[3])):
        if kind == SPLIT and (on_f - (on_h + y) * y).degree() > genus:
            raise fault("an even-degree model holds a wrong expansion at infinity")
    if len(inner) > 2:
        f, *own_h, inward, outward, _ = inner
        source = coefficients(new_f), coefficients(new_h)
        check_model_change(base, source, (f, (*own_h, ())[0]), Change(*inward), Change(*outward))
    elif field.polynomial([*inner[0]]) != new_f.truncate(len(inner[0])):
        raise fault("the kernels of an even-degree curve compute on another model")


def check_lift(lift: Program, system: Coordinates) -> None:
    """Prove that the results meet the equations of the system, with constants as denominators."""
    build = ProgramBuilder()
    point = {name: build.emit(FieldOp.INPUT, name=name) for name in system.model.point}
    if lift.inputs != (system.model.point,) or len(lift.outputs) != len(system.variables):
        raise fault(f"the lift to {system.name} coordinates has other operands or results")
    lifted = dict(zip(system.variables, build.inline(lift, point), strict=True))
    residues = build.inline(system.residues, point | lifted)
    outputs = [*residues, *(lifted[name] for name in system.denominators)]
    algebra = Algebra(AnyPrime())
    forms, _ = algebra.run(build.program([list(point)], outputs), {})
    if forms != [{}] * len(residues) + [{0: algebra.one}] * len(system.denominators):
        raise fault(f"the lift to {system.name} coordinates stands for another element")


def check_layout(affine: Program, on_points: Program) -> None:
    """Prove that a program is an affine one, with each element laid out as a `Point` is.

    That is (-x, y) in genus 1, and otherwise u and then v, each from its lowest coefficient up.
    """
    build, genus = ProgramBuilder(), len(affine.outputs) // 2

    def laid_out(values: Sequence[int]) -> list[int]:
        u, v = values[genus - 1 :: -1], values[: genus - 1 : -1]
        return [build.sub(build.number(0), u[0]), *v] if genus == 1 else [*u, *v]

    given = {x: build.emit(FieldOp.INPUT, name=x) for names in affine.inputs for x in names}
    held = (y for names in affine.inputs for y in laid_out([given[x] for x in names]))
    moved = dict(zip((x for names in on_points.inputs for x in names), held, strict=True))
    wanted, found = build.inline(_watched(affine), given), build.inline(_watched(on_points), moved)
    wanted = (*laid_out(wanted[: 2 * genus]), *wanted[2 * genus :])
    if not _agree(build, affine.inputs, wanted, found):
        raise fault("a formula that is laid out for a batch differs from the one that was proved")


def check_twice(once: Program, both: Program) -> None:
    """Prove that a program does the work of another on each half of each of its operands."""
    build = ProgramBuilder()
    given = {x: build.emit(FieldOp.INPUT, name=x) for names in both.inputs for x in names}
    if [2 * len(x) for x in once.inputs] != [*map(len, both.inputs)]:
        raise fault("a kernel for two vectors does not take two of each operand")
    wanted = list[int]()
    for half in (0, 1):
        pairs = zip(once.inputs, both.inputs, strict=True)
        own = {x: given[all_[half * len(xs) + i]] for xs, all_ in pairs for i, x in enumerate(xs)}
        wanted += build.inline(once, own)
    found = build.inline(both, given)
    if not _agree(build, both.inputs, wanted, found):
        raise fault("a kernel for two vectors differs from the kernel for one")


def _agree(
    build: ProgramBuilder,
    inputs: Sequence[Sequence[str]],
    wanted: Sequence[int],
    found: Sequence[int],
) -> bool:
    """Whether two lists of values are the same functions of the inputs, over any prime."""
    forms, _ = Algebra(AnyPrime()).run(build.program(inputs, [*wanted, *found]), {})
    return forms[: len(wanted)] == forms[len(wanted) :]


def _watched(program: Program) -> Program:
    """Return the program with each guarded value as a further result."""
    guarded = (x.operands[0] for x in program.steps if x.op is FieldOp.GUARD)
    return replace(program, outputs=(*program.outputs, *guarded))
