"""The procedures that set up and apply changes of model, run on rational functions.

An identity over the rationals holds in every field in which its denominators are not 0. Only an
inversion makes a denominator, and the procedures test what they invert.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from flint import fmpz, fmpz_mpoly_ctx

from mumford_core.errors import fault
from mumford_core.ir import procedures as ir
from mumford_core.ir.interpreter import Trap, filled
from mumford_verify.checkers.procedures.symbols import SymbolicRun


@dataclass(frozen=True, eq=False)
class Ratio:
    """A quotient of polynomials with integer factors, in lowest terms."""

    top: Any
    bottom: Any

    def __add__(self, other: "Ratio") -> "Ratio":
        return _ratio(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def __sub__(self, other: "Ratio") -> "Ratio":
        return self + Ratio(-other.top, other.bottom)

    def __mul__(self, other: "Ratio") -> "Ratio":
        return _ratio(self.top * other.top, self.bottom * other.bottom)

    def __truediv__(self, other: "Ratio") -> "Ratio":
        return self * Ratio(other.bottom, other.top) if other else other

    def __bool__(self) -> bool:
        return not self.top.is_zero()


def _ratio(top: Any, bottom: Any) -> Ratio:
    common = top.gcd(bottom)
    return Ratio(top / common, bottom / common)


class _MapRun(SymbolicRun):
    """A field element is a `Ratio` in its first word. `is_zero` answers each test of one."""

    def __init__(self, units: Sequence[ir.ProcedureFile], word_bits: int, unknowns: int) -> None:
        super().__init__(units, word_bits, {})
        ring = fmpz_mpoly_ctx.get(("a", unknowns))
        self.zero, self.one = (Ratio(ring.constant(x), ring.constant(1)) for x in (0, 1))
        self.unknowns = [Ratio(x, self.one.top) for x in ring.gens()]
        self.is_zero: Callable[[Ratio], bool] = lambda x: not x
        self._element = self.procedures["field_add"].signature.results[0]
        self.tables["the_field_one"] = self.held(self.one)  # small code has it outside the context
        operations: dict[str, Callable[..., Ratio]] = {
            "add": Ratio.__add__,
            "sub": Ratio.__sub__,
            "mul": Ratio.__mul__,
            "sqr": lambda a: a * a,
            "neg": self.zero.__sub__,
            "inv": self.one.__truediv__,
            "inv_vartime": self.one.__truediv__,
        }
        for name, operation in operations.items():
            self.supply(f"field_{name}", lambda *x, f=operation: [self.held(f(*map(self.read, x)))])
        self.supply("field_is_zero", lambda a: [int(self.is_zero(self.read(a)))])
        self.supply("field_equal", lambda a, b: [int(self.is_zero(self.read(a) - self.read(b)))])

    def supply(self, name: str, native: Callable[..., Sequence[Any]]) -> None:
        """Replace a procedure. The native does not get the context."""
        if name in self.procedures:
            start = bool(self.procedures[name].signature.context)
            self.natives[name] = lambda *arguments: native(*arguments[start:])

    def held(self, value: Ratio) -> Any:
        element = filled(self._element, ())
        element[0][0] = value
        return element

    def read(self, element: Any) -> Ratio:
        first, *rest = element[0]
        if any(x != 0 for x in rest) or not (isinstance(first, Ratio) or first == 0):
            raise Trap("a field element is not known")
        return first if isinstance(first, Ratio) else self.zero

    def record(self, kind: Any, **members: Any) -> Any:
        """Return a structure with these members. The others are undefined."""
        return [members.get(name) or filled(each, None) for name, each in kind.members]

    def context(self, name: str) -> Any:
        """Return the field or the curve that a procedure takes, in which only the 1 is defined."""
        kind: Any = self.procedures[name].signature.parameters[0].type
        field = dict(kind.members).get("field", kind)
        one = self.record(field, one=self.held(self.one))
        return one if field is kind else self.record(kind, field=one)

    def at(self, polynomial: Sequence[Ratio], x: Ratio) -> Ratio:
        total = self.zero
        for coefficient in reversed(polynomial):
            total = total * x + coefficient
        return total


def _named(kind: Any, value: Any) -> dict[str, Any]:
    return {name: x for (name, _), x in zip(kind.members, value, strict=True)}


def _checked(what: str, holds: Callable[[], bool]) -> None:
    try:
        reason = "" if holds() else "an identity fails"
    except Trap as trap:
        reason = str(trap)
    if reason:
        raise fault(f"{what} may be wrong: {reason}")


def check_run_time_maps(units: Sequence[ir.ProcedureFile], word_bits: int, genus: int) -> None:
    """Prove that `curve_setup` stores inverse isomorphisms, however each of its tests comes out."""
    run, terms = _MapRun(units, word_bits, 2 * genus + 3), 2 * genus + 2
    _checked("the set-up of a curve", lambda: all(_set_ups(run, run.unknowns[:terms], 0, set())))


def _set_ups(run: _MapRun, f: list[Ratio], prime: int, seen: set[str]) -> Iterator[bool]:
    """Run the set-up with no tested value 0, and again for each that may be, after solving for it.

    `prime` is the characteristic, or 0 for any that divides no number which is tested.
    """
    if (case := repr((f, prime))) in seen:
        return
    seen.add(case)
    tested: list[Ratio] = []

    def is_zero(value: Ratio) -> bool:
        if _vanishes(value, prime):
            return True
        tested.append(value)
        return False

    run.is_zero, given = is_zero, iter(f)
    field = run.context("setup_maps")

    def set_field(target: Any, _: Any) -> list[int]:
        target[:] = field
        return [0]

    run.supply("setup_field", set_field)
    run.supply("field_decode", lambda _: [0, run.held(next(given))])
    run.supply("setup_is_smooth", lambda _: [1])
    curve, *rest = (x.type for x in run.procedures["curve_setup"].signature.parameters)
    status = run.call("curve_setup", made := filled(curve, None), *(filled(x, ()) for x in rest))[0]
    yield status != 0 or all(_vanishes(x, prime) for x in _set_up_errors(run, f, curve, made))
    for top in (x.top for x in [*tested]):
        if not top.is_constant():
            yield from _set_ups(run, _solved(f, top), prime, seen)
        for factor, _ in fmpz(top.content()).factor() if not prime else ():
            yield from _set_ups(run, run.unknowns[: len(f)], int(factor), seen)


def _vanishes(value: Ratio, prime: int) -> bool:
    if prime and value.bottom.content() % prime == 0:
        raise Trap("a denominator is 0")
    return value.top.content() % prime == 0 if prime else not value


def _solved(f: list[Ratio], top: Any) -> list[Ratio]:
    """Return the coefficients on which a polynomial is 0, which is linear in one of them."""
    place = max(i for i, degree in enumerate(top.degrees()) if degree)
    slope = top.derivative(place)
    if top.total_degree() != 1:
        raise Trap("a test is not linear")
    return [*f[:place], f[place] - _ratio(top, slope), *f[place + 1 :]]


def _set_up_errors(run: _MapRun, f: list[Ratio], kind: Any, curve: Any) -> list[Ratio]:
    members, x, read = _named(kind, curve), run.unknowns[-1], run.read
    inner, change = [*map(read, members["f"])], dict(kind.members)["inward"]
    if not members["mapped"]:
        return [run.at(f, x) - run.at(inner, x), inner[-1] - run.one]
    inward, outward = (_named(change, members[name]) for name in ("inward", "outward"))
    errors = [inner[-1] - run.one, read(inward["scale"]) * read(outward["scale"]) - run.one]
    for each, back, source, target in ((inward, outward, f, inner), (outward, inward, inner, f)):
        line, scale = read(each["slope"]) * x + read(each["shift"]), read(each["scale"])
        errors += [
            run.at(source, line) * scale * scale - run.at(target, x),
            *map(read, each["offset"]),
        ]
        errors += [read(back["slope"]) * line + read(back["shift"]) - x]
        errors += [read(each["slope"]) * read(each["slope_inverse"]) - run.one]
    return errors


def check_images(units: Sequence[ir.ProcedureFile], word_bits: int, genus: int) -> None:
    """Prove that `model_image` moves each point of an element as its change of model says."""
    run = _MapRun(units, word_bits, 3 * genus + 6)
    weights = range(1, genus + 1)
    _checked("the image of an element", lambda: all(_is_image(run, genus, x) for x in weights))


def _is_image(run: _MapRun, genus: int, weight: int) -> bool:
    _, point, _, kind = (x.type for x in run.procedures["model_image"].signature.parameters)
    offsets = dict(kind.members)["offset"].length  # type: ignore[union-attr]
    x, slope, shift, scale, *others = run.unknowns
    u, v, offset = others[:weight], others[genus : genus + weight], others[2 * genus :][:offsets]
    parts = {"slope": slope, "slope_inverse": run.one / slope, "shift": shift, "scale": scale}
    held = {name: run.held(value) for name, value in parts.items()}
    change = run.record(kind, **held, offset=[*map(run.held, offset)])
    pair = ([*map(run.held, [*y, *[run.zero] * (genus - weight)])] for y in (u, v))
    a = run.record(point, u=next(pair), v=next(pair), weight=weight)
    (image,) = run.call("model_image", run.context("model_image"), a, weight, change)
    new_u, new_v = ([*map(run.read, _named(point, image)[name])] for name in "uv")
    line, monic = slope * x + shift, run.at([*new_u[:weight], run.one], x)
    power = run.at([*[run.zero] * weight, run.one], slope)
    multiple = (run.at(v, line) * scale + run.at(offset, x) - run.at(new_v, x)) / monic
    errors = [run.at([*u, run.one], line) - monic * power, *new_u[weight:], *new_v[weight:]]
    is_whole = multiple.bottom.degrees()[0] <= 0
    return is_whole and not any(errors) and _named(point, image)["weight"] == weight


def check_edwards_points(units: Sequence[ir.ProcedureFile], word_bits: int) -> None:
    """Prove that encoding is the map of the stored constants, and that decoding undoes it.

    That is for a point at which no denominator is 0.
    """
    _checked("the map of an Edwards curve", lambda: _is_edwards_map(_MapRun(units, word_bits, 6)))


def _is_edwards_map(run: _MapRun) -> bool:
    big_x, big_y, c, shift, e, factor = run.unknowns
    definition = run.procedures["edwards_encode"]
    _, out, point = (x.type for x in definition.signature.parameters)
    form = next(x.type for x in definition.nodes if isinstance(x, ir.Table))
    parts = {"c": c, "shift": shift, "e": e, "factor": factor}
    run.tables["edwards"] = run.record(form, **{name: run.held(x) for name, x in parts.items()})
    a = run.record(point, u=[run.held(run.zero - big_x)], v=[run.held(big_y)], weight=1)
    curve, written = run.context("edwards_encode"), list[tuple[int, Ratio]]()
    run.supply("field_encode", lambda at, x: written.append((at.start, run.read(x))) or [])  # type: ignore[func-returns-value]
    run.call("edwards_encode", curve, encoded := filled(out, None), a)
    w, (starts, (x, y)) = big_x + shift, zip(*sorted(written, key=lambda x: x[0]), strict=True)
    fractions = ([run.held(each), run.held(run.one)] for each in (x, y))
    run.call("edwards_place", curve, back := filled(point, ()), *fractions)
    (u,), (v,), weight = back
    errors = [
        x - factor * w / big_y,
        y - c * (w - e) / (w + e),
        run.read(u) + big_x,
        run.read(v) - big_y,
    ]
    return not any(errors) and (encoded[0], weight, starts) == (4, 1, (1, 1 + len(encoded) // 2))
