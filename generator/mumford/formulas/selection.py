"""Finds the formulas that apply to a curve, and chooses those estimated to be fastest.

Here a ladder is the main loop of a scalar multiplication, and a system is a coordinate system.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property, lru_cache
from typing import TypeVar

from mumford.formulas.conditions import warn_of_unmet_conditions
from mumford.formulas.derive.on_demand import derived_formulas
from mumford.formulas.proofs import require_proof
from mumford.formulas.timing import kernel_cycles, quickest
from mumford.machine import find_target
from mumford.passes import scheduling
from mumford.passes.bounds import Interface, estimate
from mumford.passes.counts import count
from mumford.passes.placement import Reduction
from mumford.passes.plans import Planner
from mumford.passes.specialise import specialise
from mumford.passes.sums import Trade
from mumford.passes.variants import Variant, choices, expand
from mumford_core.curve import polynomial_text
from mumford_core.errors import BadInput, Place
from mumford_core.fields.spec import FieldSpec, FixedField
from mumford_core.ir.program import Program
from mumford_core.ir.specialisation import Specialisation
from mumford_core.language import Coordinates, Formula, shipped_formulas
from mumford_core.language.claims import Proof
from mumford_core.language.coordinates import is_shipped_model
from mumford_core.language.models import MAX_EXPANDED_GENUS, ROOT, ModelFile, family_name
from mumford_core.options import Options, Recipe

T = TypeVar("T")

AFFINE = "affine"
DOUBLINGS_PER_ADDITION = 6  # in a scalar multiplication with the usual window


@dataclass(frozen=True)
class Choice:
    """A formula, with a variant for each polynomial operation and a style of scheduling."""

    formula: Formula
    variants: tuple[Variant, ...]
    style: scheduling.Style

    @cached_property
    def program(self) -> Program:
        program = expand(self.formula, self.variants)
        swapped = role(self.formula)[1] == "madd" and self.formula.inputs[0].name == AFFINE
        return replace(program, inputs=program.inputs[::-1]) if swapped else program

    @cached_property
    def proof(self) -> Proof:
        return require_proof(self.formula, self.variants)

    @property
    def claim(self) -> str:
        """The sentence with which the head of an output says that this formula is proved."""
        proof = self.proof
        unless = f", unless p is {' or '.join(map(str, proof.excluded))}" if proof.excluded else ""
        return f"{self.formula.id} ({proof.digest[:16]}) equals Cantor's algorithm{unless}"

    @property
    def recipe(self) -> Recipe:
        variants = tuple(map(str, self.variants))
        return Recipe(self.formula.id, variants, str(self.style.trade), self.style.order)


@lru_cache(maxsize=256)
def role(formula: Formula) -> tuple[str, str]:
    """Return a formula's system, and its job in it: "dbl", "add", "madd", "norm" or "" (none)."""
    names, output = sorted(system.name for system in formula.inputs), formula.output.name
    if formula.general and formula.operation == "norm":
        return names[0], "norm"
    if formula.general and set(names) == {output}:
        return output, formula.operation
    if formula.general and names == sorted((AFFINE, output)):
        return output, "madd"
    return output, ""


def ladder_roles(system: str) -> dict[str, str]:
    """Return, for each step of a ladder, the job of the formula that performs it."""
    return {"dbl": "dbl", "madd": "add" if system == AFFINE else "madd"}


class Selector:
    def __init__(
        self,
        genus: int,
        known: Specialisation,
        planner: Planner,
        options: Options,
        given: Sequence[Formula] = (),
        model: ModelFile | None = None,
    ) -> None:
        """Gather the formulas that may serve a curve.

        `given` are the user's own formulas, which take the place of the shipped ones.

        `known` has the constants of the curve's inner model, or those of `model` if it is given.
        """
        self.genus, self.known, self.planner, self.options = genus, known, planner, options
        self.given, self.model = given, model
        plain = [x for x in given if not x.model.is_kummer]  # KummerLadder takes the rest
        self.on_other_models = tuple(x for x in plain if not model and is_shipped_model(x.model))
        self.own = tuple(x for x in plain if x not in self.on_other_models)
        for formula in self.own:
            self._admit(formula)
        if plain:
            _refuse_namesakes([*self._shipped(), *plain])
        self.candidates = cache(self._candidates)
        self.cost = cache(self._cost)
        self.cycles = cache(self._cycles)
        self._rough = cache(self._rough_cost)
        self.ladder = cache(self._ladder)
        self.network = cache(lambda choice: scheduling.place(choice.program, known, choice.style))

    def _is_for_model(self, formula: Formula) -> bool:
        return formula.model == self.model if self.model else formula.model.is_weierstrass

    def suits(self, formula: Formula) -> bool:
        return not self._obstacle(formula)

    @property
    def even(self) -> bool:
        """Whether the inner model has even degree, so that its h may have degree g + 1."""
        return f"h{self.genus + 1}" in self.known.coefficients

    @property
    def family(self) -> str:
        return family_name(self.genus, self.even)

    def _admit(self, formula: Formula) -> None:
        if obstacle := self._obstacle(formula):
            raise BadInput(f"this formula {obstacle}", Place(str(formula.path)))
        warn_of_unmet_conditions(formula, self.known)

    def _obstacle(self, formula: Formula) -> str:
        """Return why the formula does not apply to this curve, or "" if it does."""
        p, known = self.known.field.prime, self.known.coefficients
        if formula.genus != self.genus:
            return f"is for genus {formula.genus}, and the curve has genus {self.genus}"
        if not self._is_for_model(formula):
            own = f"{formula.model.name}.model, which is not a shipped model; --kernel emits it"
            return f"is not for Weierstrass curves, but for {own}"
        if formula.model.is_even != self.even:
            wanted, has = ("odd", "even") if self.even else ("even", "odd")
            return (
                f"is for a model of {wanted} degree, and the curve's inner model has {has} degree"
            )
        if self.even and ROOT in formula.model.constants and ROOT not in known:
            return "is for a split model, and this curve has none here"
        if formula.characteristic not in (0, p):
            where = "characteristic 2" if p == 2 else "odd characteristic"
            return f"is not for Weierstrass curves in {where}"
        for name, value in formula.assumptions.items():
            if name not in known or not _equal(known[name], value, p):
                has = f"any {name}"
                if p and name in known:
                    has = f"{name} = {_text(int(known[name]), self.known.field)}"
                model = self.model.name if self.model else "inner"
                return f"assumes {name} = {value}, but the curve's {model} model has {has}"
        return self._excluded(
            require_proof(formula, Variant(self.options.variant or Variant.CLASSICAL))
        )

    def _excluded(self, proof: Proof) -> str:
        p = self.known.field.prime
        bad = [q for q in proof.excluded if (q == p if p else q != 2)]
        return f"fails in characteristic {bad[0]}" if bad else ""

    def systems(self) -> dict[str, Coordinates]:
        """The coordinate systems in which a whole scalar multiplication can run."""
        found = {x.output.name: x.output for x in (*self._shipped(), *self.own)}
        return {name: system for name, system in found.items() if not self.lacks(name)}

    def lacks(self, system: str) -> list[str]:
        """Return the jobs of a ladder for which this system has no formula that applies."""
        jobs = [*ladder_roles(system).values(), *["norm"] * (system != AFFINE)]
        return [job for job in jobs if not self.candidates(system, job)]

    def _shipped(self) -> tuple[Formula, ...]:
        if self.genus <= MAX_EXPANDED_GENUS:
            return shipped_formulas(f"{self.family}/")
        if self.even:
            return () if self.known.field.binary else derived_formulas(self.genus, False, True)
        known = self.known.coefficients
        h = [known.get(f"h{i}") for i in range(self.genus + 1)]
        if self.known.field.binary and not h[-1]:
            return ()  # the derived doubling would divide by that top coefficient
        return derived_formulas(self.genus, {*h, known.get(f"f{2 * self.genus}")} != {0})

    def _candidates(self, system: str, job: str) -> list[Choice]:
        """List each formula for a job in each variant. The user's replace the shipped ones."""
        formulas = [x for x in self.own if role(x) == (system, job)] or [
            x for x in self._shipped() if role(x) == (system, job) and not self._obstacle(x)
        ]
        found = [choice for formula in formulas for choice in self.expansions(formula)]
        if self.options.small and not self.options.recipes:
            return [x for x in found if not _halves(x.program)] or found
        return found

    def complete(self, job: str, system: str = "projective") -> list[Choice]:
        """The shipped doublings or full additions that need no guard on a curve of odd order."""
        formulas = (x for x in self._shipped() if x.complete and x.operation == job)
        own = (x for x in formulas if {y.name for y in x.systems} == {system})
        fit = (x for x in own if not self._obstacle(x))
        return [choice for formula in fit for choice in self.expansions(formula)]

    def shipped(self, name: str) -> Choice | None:
        """The shipped formula with this id, if it applies to the curve."""
        fit = (x for x in self._shipped() if x.id == name and not self._obstacle(x))
        return next((choice for formula in fit for choice in self.expansions(formula)), None)

    def expansions(self, formula: Formula) -> Iterator[Choice]:
        # On a microcontroller, lazy reduction gains about 1% and repeats a product's code.
        is_eager = find_target(self.options.target).microcontroller and not self.options.small
        usual = Reduction.EAGER if is_eager else Reduction.LAZY
        style = scheduling.Style(Reduction(self.options.reduction or usual))
        asked = [Variant(self.options.variant)] if self.options.variant else list(Variant)
        seen: list[Program] = []
        for variant in asked:
            choice = Choice(formula, (variant,) * choices(formula), style)
            if choice.program not in seen and self.is_usable(choice):
                seen.append(choice.program)
                yield choice

    def is_usable(self, choice: Choice) -> bool:
        return not self._excluded(choice.proof)

    def interface(self, choice: Choice, state: int) -> Interface:
        """Return a kernel's bounds: affine values are fully reduced, others at most `state`."""

        def high(system: Coordinates) -> int:
            return self.planner.field.canonical if system.name == AFFINE else state

        highs = [high(system) for system in choice.formula.inputs]
        if role(choice.formula)[1] == "madd":
            highs.sort(reverse=True)
        partial = choice.style.reduction is Reduction.LAZY
        return Interface(tuple(highs), high(choice.formula.output), partial)

    def _cost(self, choice: Choice, state: int) -> int:
        interface = self.interface(choice, state)
        return estimate(self.network(choice), self.planner, interface, state)

    def _cycles(self, choice: Choice, state: int) -> int:
        kernel = self.network(choice), self.planner, self.interface(choice, state)
        return kernel_cycles(*kernel, self.options, self.cost(choice, state))

    def _rough_cost(self, choice: Choice) -> int:
        return self.planner.rough_cost(count(specialise(choice.program, self.known)))

    def best(self, system: str, job: str) -> Choice | None:
        """Return the formula with the fewest operations, which suffices outside the ladder."""
        return min(self.candidates(system, job), key=self._rough, default=None)

    def cheapest(self, candidates: Iterable[Choice]) -> Choice:
        usual, close = self.planner.usual, _shortlist(list(candidates), self._rough)
        if not close[1:]:
            return close[0]
        close.sort(key=lambda x: self.cost(x, usual))
        return quickest(close, lambda x: self.cost(x, usual), lambda x: self.cycles(x, usual))

    def trades(self, choice: Choice) -> list[Choice]:
        """Return the choice, and each distinct way to trade its products for squares."""
        traded = (replace(choice, style=replace(choice.style, trade=trade)) for trade in Trade)
        unique: dict[object, Choice] = {}
        for other in (choice, *traded):
            unique.setdefault(self.network(other), other)
        return list(unique.values())

    def _ladder(self, system: str) -> dict[str, Choice]:
        """Choose the doubling and the mixed addition of a ladder in this system."""
        steps = {}
        for step, job in ladder_roles(system).items():
            if step in self.options.recipes:
                steps[step] = self._follow(self.options.recipes[step], system, job)
            else:
                steps[step] = self.cheapest(
                    self.trades(self.cheapest(self.candidates(system, job)))
                )
        return steps

    def _follow(self, recipe: Recipe, system: str, job: str) -> Choice:
        for choice in self.candidates(system, job):
            if choice.formula.id == recipe.formula and len(choice.variants) == len(recipe.variants):
                style = replace(choice.style, trade=Trade(recipe.trade), order=recipe.order)
                followed = Choice(choice.formula, tuple(map(Variant, recipe.variants)), style)
                if self.is_usable(followed):
                    return followed
        raise BadInput(
            f"the tuning record asks for {recipe.formula} in a way that cannot serve here"
        )

    def ladder_cost(self, system: str, state: int) -> int:
        steps = self.ladder(system)
        doublings = DOUBLINGS_PER_ADDITION * self.cost(steps["dbl"], state)
        return doublings + self.cost(steps["madd"], state)

    def system(self) -> Coordinates | None:
        """Choose the ladder's system, or return None if only Cantor's algorithm applies."""
        systems, asked = self.systems(), self.options.coords
        if asked is not None and asked not in systems:
            offered = f"choose {', '.join(systems)}" if systems else "no formula serves this curve"
            if any(x.output.name == asked and not x.output.general for x in self._shipped()):
                raise BadInput(
                    f"'{asked}' coordinates cannot stand for every element, so no scalar"
                    f" multiplication runs in them; {offered}. --formula offers their formulas"
                    " as bare kernels"
                )
            lacking = " or ".join(self.lacks(asked))
            raise BadInput(f"no {lacking} formula serves in '{asked}' coordinates; {offered}")
        own = [name for name, job in map(role, self.own) if job and name in systems]
        names = [asked] if asked else own or list(systems)
        if not names:
            return None
        if self.options.small and (free := [x for x in names if x != AFFINE]):
            fewest = min(len(systems[x].variables) for x in free)  # each takes stack
            names = [x for x in free if len(systems[x].variables) == fewest]
        close = _shortlist(names, self.rough_cost)
        usual = self.planner.usual
        close.sort(key=lambda name: self.ladder_cost(name, usual))
        return systems[self._quickest_ladder([(name, usual) for name in close])[0]]

    def _quickest_ladder(self, ladders: Sequence[tuple[str, int]]) -> tuple[str, int]:
        """Choose among pairs of a system and a state. Only the doubling is worth timing."""

        def cycles(system: str, state: int) -> int:
            return DOUBLINGS_PER_ADDITION * self.cycles(self.ladder(system)["dbl"], state)

        return quickest(ladders, lambda x: self.ladder_cost(*x), lambda x: cycles(*x))

    def rough_cost(self, system: str) -> int:
        jobs = ladder_roles(system).values()
        dbl, madd = (min(map(self._rough, self.candidates(system, job))) for job in jobs)
        return DOUBLINGS_PER_ADDITION * dbl + madd

    def state(self, system: str) -> int:
        """Choose the bound on the coordinates that one step of a ladder hands to the next."""
        limits = self.planner.field.limits(wide=False)
        if system == AFFINE:
            return limits[0]
        # Estimates favour loose bounds unduly, so the tightest comes first and wins a tie.
        return self._quickest_ladder([(system, limit) for limit in limits])[1]


def _halves(program: Program) -> bool:
    """Whether it has a fraction, which in compact data is a stored constant and a product."""
    return any(step.factor.denominator > 1 for step in program.steps)


def _refuse_namesakes(formulas: Sequence[Formula]) -> None:
    """Ensure that each name stands for one coordinate system.

    Later stages pair formulas and declare C types by these names, without their punctuation.
    """
    seen: dict[str, Coordinates] = {}
    for formula in (x for x in formulas if not x.model.is_kummer):
        for system in formula.systems:
            first = seen.setdefault(re.sub(r"\W", "_", system.name), system)
            if first.fingerprint != system.fingerprint:
                cause = f"these coordinates differ from those of {first.path}, but share their name"
            elif first.name != system.name:
                cause = f"'{system.name}' and '{first.name}' of {first.path} are one name in C"
            else:
                continue
            raise BadInput(f"{cause}; rename one of the two", Place(str(system.path)))


def _text(coefficient: int, field: FieldSpec) -> str:
    assert isinstance(field, FixedField)
    return hex(coefficient) if field.binary else polynomial_text([coefficient], field)


def _equal(coefficient: int | Fraction, number: Fraction, p: int | None) -> bool:
    if not p:
        return coefficient == number
    is_number = coefficient < p  # a greater integer stands for an element outside GF(p)
    return is_number and (coefficient - number).numerator % p == 0


def _shortlist(items: Sequence[T], rough: Callable[[T], int]) -> list[T]:
    """Return the few items whose rough cost is close enough to the best to merit scheduling."""
    ranked = sorted(items, key=rough)
    return [x for x in ranked[:4] if rough(x) <= 1.15 * rough(ranked[0])]
