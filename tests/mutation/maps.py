"""Mutants of the procedures that set up or apply a change of model, and of stored maps."""

from dataclasses import replace
from functools import cache
from types import SimpleNamespace

from mumford.curves import load_curve
from mumford.driver.map_checks import maps
from mumford_core.errors import CheckFailed
from mumford_core.ir import procedures as ir
from mumford_core.ir.interpreter import Interpreter, Trap, filled
from mumford_core.options import Family
from mumford_verify.checkers.quartics import check_quartic_map
from mumford_verify.checkers.rearrangements import (
    Change,
    check_edwards_form,
    check_even_degree_maps,
    check_model_change,
)
from mutation import changed, procedures
from support.interpreted import Interpreted, elaborated

_PRIME = 2**31 - 1
_CURVES = {
    "images": (procedures.CURVES["genus 2"][0], ("model_image", "model_substitute")),
    "edwards": ("x^2 + y^2 = 9*(1 + 7*x^2*y^2)", ("edwards_encode", "edwards_place")),
    "quartic": ("y^2 + x*y = 3*x^4 + 3*x + 11", ()),
    "sextic": ("y^2 + x*y = x^6 + 3*x^2 + 11*x", ()),
    "run time": (None, ("setup_maps", "model_substitute")),
}
SUBJECTS = [*_CURVES]
_STORED = {"quartic": [0, -1, -1], "sextic": [0, 1, 2, -2]}  # the inner model, and the maps
_OTHER = {"field_add": "field_sub", "field_sub": "field_add", "field_mul": "field_add"}


@cache
def subject(name):
    equation, mutated = _CURVES[name]
    module, units = elaborated(load_curve(equation, str(_PRIME)) if equation else Family(32, 1))
    every = procedures.by_name(units)
    return SimpleNamespace(
        name=name, module=module, units=units, every=every, mutated=mutated, original=None
    )


def _call(change):
    def mutate(subject, random):
        bodies = (subject.every[x] for x in subject.mutated)
        calls = ((x, y) for x in bodies for y in x.nodes if isinstance(y, ir.Invoke))
        procedure, call = random.choice([x for x in calls if x[1].callee.name in _OTHER])
        return procedures.edited(procedure, call, change(subject, call))

    return mutate


def _other_number(data, random):
    if isinstance(data, int):
        return (data + random.randrange(1, 1000)) % _PRIME
    at = random.choice(range(len(data)))
    return changed(data, at, _other_number(data[at], random))


def constant(subject, random):
    core, curve = subject.module.core, subject.module.subject
    if subject.name == "edwards":
        return _other_number(core.model.stored_form(curve), random)
    if subject.name not in _STORED:
        raise IndexError
    stored, at = core.model.stored_curve(curve), random.choice(_STORED[subject.name])
    return changed(stored, at % len(stored), _other_number(stored[at], random))


KINDS = {
    "an operation": _call(
        lambda x, call: replace(call, callee=x.every[_OTHER[call.callee.name]].signature)
    ),
    "an operand": _call(lambda _, x: replace(x, arguments=(*x.arguments[:2], x.arguments[1]))),
    "a stored constant": constant,
}


def check(subject, mutant):
    module, curve = subject.module, subject.module.subject
    if isinstance(mutant, ir.Procedure):
        assert [*maps(module, procedures.units_with(subject.units, mutant))]
    elif subject.name == "edwards":
        inner = module.core.model.stored_curve(curve)[0]
        check_edwards_form(curve, inner, mutant)
    elif subject.name == "quartic":
        check_quartic_map(curve.base, (curve.f, curve.h), mutant)
    else:
        check_even_degree_maps(curve.base, (curve.f, curve.h), curve.genus, mutant)


def agrees(subject, mutant, random):
    """Elements go in and out as they did, or the set-up still gives isomorphisms."""
    if not isinstance(mutant, ir.Procedure):
        return False
    units, module = procedures.units_with(subject.units, mutant), subject.module
    if subject.name == "run time":
        return _sets_up(units, [random.randrange(1, _PRIME) for _ in range(4)])
    right, run = Interpreted(module, subject.units), Interpreted(module, units)
    point = right.call("from_seed", random.getrandbits(32))[0]
    encoded = right.encoded(point)
    return run.encoded(point) == encoded and run.call("decode", encoded)[1] == point


def _sets_up(units, f):
    def operation(apply):
        return lambda _, *operands: [[[apply(*(x[0][0] for x in operands)) % _PRIME]]]

    def set_field(field, _):
        field[:] = filled(kind.members[0][1], ())
        field[[name for name, _ in kind.members[0][1].members].index("one")] = [[1]]
        return [0]

    given = iter(f)
    natives = {
        "field_add": operation(lambda a, b: a + b),
        "field_sub": operation(lambda a, b: a - b),
        "field_mul": operation(lambda a, b: a * b),
        "field_sqr": operation(lambda a: a * a),
        "field_neg": operation(lambda a: -a),
        "field_inv_vartime": operation(lambda a: pow(a, _PRIME - 2, _PRIME)),
        "field_decode": lambda *_: [0, [[next(given)]]],
        "setup_field": set_field,
        "setup_is_smooth": lambda *_: [1],
    }
    machine = Interpreter(units, 64, natives)
    kind, *rest = (x.type for x in machine.procedures["curve_setup"].signature.parameters)
    try:
        if machine.call("curve_setup", made := filled(kind, None), *(filled(x, ()) for x in rest))[
            0
        ]:
            return True
        inner = [x[0][0] for x in made[1]]
        changes = (Change(*(x[0][0] for x in each[:4]), ()) for each in made[2:4])
        check_model_change(subject("images").module.subject.base, (f, ()), (inner, ()), *changes)
    except (Trap, CheckFailed):
        return False
    return True
