"""From a compiled module to one source file and one header."""

from functools import partial

from mumford.printers.base import Compiled, Printed
from mumford.printers.c.arithmetic import CArithmetic, simpler_call
from mumford.printers.c.render import render_output
from mumford.printers.c.scope import Scope
from mumford.printers.c.text import comment
from mumford.printers.shared.reach import Reach, reach


def print_c(compiled: Compiled) -> Printed:
    module, found = (
        compiled.module,
        reach(compiled, lambda _: True, partial(simpler_call, compiled)),
    )
    arithmetic = CArithmetic(module, compiled.networks, compiled.lowered, found.external)
    scope = Scope(module, arithmetic, compiled.procedures, found)
    files = render_output(scope, comment(_head(compiled, found)))
    paths = (*arithmetic.paths.values(), arithmetic.wide_carryless)
    exports = tuple(map(scope.bounded, found.exports))
    bodies = {x.name: found.procedures[x.body.name].signature for x in exports}
    users = scope.vectors.users(bodies, module.core.scanning_targets if module.core else ())
    return Printed(
        files,
        paths,
        exports=exports,
        parts=found.parts,
        lanes=scope.vectors.printed,
        vectors=users,
        procedures=found.procedures,
    )


def _head(compiled: Compiled, found: Reach) -> list[str]:
    """Leave out what is proved of formulas that the output does not hold."""
    if any(x.vectors for x in found.units) or not compiled.module.options.only:
        return [*compiled.head]
    kernels = [(x.name, x.choice.claim) for x in compiled.module.compiled_kernels if x.choice]
    absent = {x for _, x in kernels} - {x for name, x in kernels if name in found.external}
    return [x for x in compiled.head if x.partition(" ")[2] not in absent]
