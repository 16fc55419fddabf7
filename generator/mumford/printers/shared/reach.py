"""Which exports an output holds, and which definitions those exports need."""

import difflib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from mumford.algorithms.module import Module
from mumford.printers.base import Compiled
from mumford_core.errors import BadInput, Place
from mumford_core.ir import procedures as ir
from mumford_core.ir.exports import Export, Shape, Timing, Type
from mumford_core.language.procedures.rewriting import RewrittenCall
from mumford_core.language.procedures.tidying import tidied
from mumford_core.options import Family

_SECRET_INVERSION, _PUBLIC_INVERSION = "field_inv", "field_inv_vartime"


@dataclass(frozen=True)
class Reach:
    exports: tuple[Export, ...]  # those that are printed
    missing: tuple[str, ...]  # the names of those that only C has
    units: tuple[ir.ProcedureFile, ...]  # with just the needed definitions, and no primitive
    external: Mapping[str, ir.Signature]  # the primitives and kernels that are called
    procedures: Mapping[str, ir.Procedure]  # every procedure and primitive, needed or not

    @property
    def functions(self) -> list[tuple[Export, ir.Signature]]:
        """The exports that become methods, each with the procedure behind it."""
        usual = (x for x in self.exports if not (x.sets_up or x.shape))
        return [(x, self.procedures[x.body.name].signature) for x in usual]

    @property
    def user_kernels(self) -> list[tuple[Export, Shape, ir.Signature]]:
        return [
            (x, x.shape, self.procedures[x.body.name].signature) for x in self.exports if x.shape
        ]

    @property
    def coordinates(self) -> dict[str, ir.Struct]:
        """The public types whose members a user may read and write."""
        given = (x for export in self.exports for x in export.parameters)
        names = {x.named for x in given if x.type is Type.COORDINATES}
        found = (x for unit in self.units for x in unit.definitions if isinstance(x, ir.Struct))
        return {x.name: x for x in found if x.name in names}

    @property
    def parts(self) -> frozenset[str]:
        return frozenset(x.name for x in self.units)

    @property
    def notes(self) -> list[str]:
        return [f"these functions exist in C alone: {', '.join(self.missing)}"] * bool(self.missing)


def name_clash(export: Export, language: str) -> BadInput:
    cause = f"the name {export.name} is taken in the generated {language}; rename the kernel"
    return BadInput(cause, Place("--kernel"))


def context_table(module: Module) -> str:
    """Return the name of the table that holds a fixed curve or field."""
    return "the_curve" if module.core else "the_field"


def subject_text(module: Module) -> str:
    """Say what a library computes in, for its documentation."""
    if not module.core:
        return "a finite field"
    group = "an elliptic curve" if module.core.subject.genus == 1 else "a curve's Jacobian"
    return f"the group of {group}, and in its field"


def reach(
    compiled: Compiled,
    in_runtime: Callable[[ir.Signature], bool],
    simpler: Callable[[ir.Signature], RewrittenCall | None] | None = None,
) -> Reach:
    """Keep the exports whose every call ends in a procedure, generated code or the runtime.

    With `simpler`, which may replace the calls of a primitive or a kernel, procedures are tidied.
    """
    module, lowered = compiled.module, compiled.lowered
    operations = {f"field_{name}" for name in lowered.operations | lowered.wide_operations}

    def is_defined(signature: ir.Signature) -> bool:
        generated = ir.Mark.KERNEL in signature.marks or signature.name in operations
        return generated or in_runtime(signature)

    needs = {x.name: [module.field.runtime.inversion] for x in module.compiled_kernels if x.inverts}
    needs["field_squares"] = ["field_settle"]
    offered, units = module.exports, compiled.procedures
    root = "curve" if isinstance(module.subject, Family) else context_table(module)
    graph = _Graph(units, is_defined, needs)
    whole = {name: x.body.name for name, x in offered.items() if graph.is_whole(x.body.name)}
    only = module.options.only and [_named(x, module) for x in module.options.only]
    for name in (name for name in only or () if name not in whole):
        raise BadInput(f"the function {name} exists in C alone", Place("--only"))
    if only and any(offered[name].takes_scratch for name in only):
        only += [name for name in whole if offered[name].gives_size]
    kept = [name for name in whole if only is None or name in only or offered[name].sets_up]
    needed = graph.closure([root, *(whole[name] for name in kept)])
    public = graph.closure(whole[x] for x in kept if offered[x].timing is Timing.VARIABLE)
    is_prime = not (module.field.binary or module.field.extension)
    if is_prime and {_SECRET_INVERSION, _PUBLIC_INVERSION} <= needed - public:
        inversion = graph.definitions[_PUBLIC_INVERSION]
        assert isinstance(inversion, ir.Procedure)
        units = tuple(_with_one_inversion(units, inversion.signature))
        graph = _Graph(units, is_defined, needs)
        needed = graph.closure([root, *(whole[name] for name in kept)])
    procedures = graph.procedures
    if simpler:
        fixed = {whole[name] for name in kept}.union(*(needs[x] for x in needs if x in needed))
        calls = {name: simpler(x) for name, x in graph.external.items() if name not in fixed}
        changes = {name: x for name, x in calls.items() if x}
        units = tidied(_only(units, needed), fixed, changes, module.field.word_bits)
        graph = _Graph(units, is_defined, needs)
        needed = graph.closure([root, *(whole[name] for name in kept)])
    external = {name: x for name, x in graph.external.items() if name in needed}
    return Reach(
        tuple(offered[name] for name in kept),
        tuple(name for name in offered if name not in whole and only is None),
        _only(units, needed - {*external}),
        external,
        procedures | graph.procedures,
    )


def _only(units: Iterable[ir.ProcedureFile], names: set[str]) -> tuple[ir.ProcedureFile, ...]:
    trimmed = (
        replace(x, definitions=tuple(d for d in x.definitions if name_of(d) in names))
        for x in units
    )
    return tuple(x for x in trimmed if x.definitions)


def _named(name: str, module: Module) -> str:
    """Return the export that a name of `--only` stands for, with or without the prefix."""
    offered = module.exports
    for short in (name, name.removeprefix(f"{module.options.prefix}_")):
        if short in offered:
            return short
    near = difflib.get_close_matches(short, offered, 3)
    hint = f"did you mean {' or '.join(near)}?" if near else f"it has {', '.join(offered)}"
    raise BadInput(f"this output has no function {name!r}; {hint}", Place("--only"))


def _with_one_inversion(
    units: Iterable[ir.ProcedureFile], public: ir.Signature
) -> Iterator[ir.ProcedureFile]:
    """Let the constant-time inversion stand in for the variable-time one, which is long.

    That is for outputs in which only a secret multiplication's table would call it.
    """
    for unit in units:
        definitions: list[ir.Definition] = []
        for each in (x for x in unit.definitions if name_of(x) != _PUBLIC_INVERSION):
            definitions.append(each)
            if isinstance(each, ir.Procedure) and name_of(each) == _SECRET_INVERSION:
                call = ir.Invoke(each.signature, public.parameters, returns=True)
                doc = "Public values take the same steps, which saves the code of a faster way."
                definitions.append(ir.Procedure(public, (call,), doc))
        yield replace(unit, definitions=tuple(definitions))


def name_of(definition: ir.Definition) -> str:
    return definition.signature.name if isinstance(definition, ir.Procedure) else definition.name


def structures_in(kind: ir.Type) -> Iterator[ir.Struct]:
    """Yield the structures that a type is made of, each after its own parts."""
    if isinstance(kind, ir.Array | ir.Slice):
        yield from structures_in(kind.element)
    elif isinstance(kind, ir.Struct):
        yield from (x for _, member in kind.members for x in structures_in(member))
        yield kind


class _Graph:
    def __init__(
        self,
        units: Sequence[ir.ProcedureFile],
        defines: Callable[[ir.Signature], bool],
        kernel_needs: Mapping[str, Sequence[str]],
    ) -> None:
        self.definitions = {name_of(x): x for unit in units for x in unit.definitions}
        self.external: dict[str, ir.Signature] = {}
        self._defines = defines
        self._structures = cache(lambda kind: {x.name for x in structures_in(kind)})
        self._uses: dict[str, set[str]] = {}
        for name, definition in self.definitions.items():
            self._uses.setdefault(name, set()).update(self._used_by(definition))
        for name, needs in kernel_needs.items():
            self._uses.setdefault(name, set()).update(needs)

    @property
    def procedures(self) -> dict[str, ir.Procedure]:
        return {name: x for name, x in self.definitions.items() if isinstance(x, ir.Procedure)}

    def closure(self, names: Iterable[str]) -> set[str]:
        found, waiting = set[str](), list(names)
        while waiting:
            if (name := waiting.pop()) not in found:
                found.add(name)
                waiting += self._uses.get(name, ())
        return found

    def is_whole(self, name: str) -> bool:
        called = (self.external[x] for x in self.closure([name]) if x in self.external)
        return all(map(self._defines, called))

    def _used_by(self, definition: ir.Definition) -> Iterator[str]:
        if not isinstance(definition, ir.Procedure):
            kind = definition if isinstance(definition, ir.Struct) else definition.type
            yield from self._structures(kind)
            return
        yield from self._note(definition.signature)
        for node in definition.nodes:
            if isinstance(node, (ir.Variable, ir.Zero)):
                yield from self._structures(node.type)
            elif isinstance(node, (ir.Call, ir.Invoke)):
                yield node.callee.name
                self._note(node.callee)
            elif isinstance(node, ir.Table):
                yield node.name

    def _note(self, signature: ir.Signature) -> set[str]:
        """Record a signature, and return the names of the structures in it."""
        kinds = [*(x.type for x in signature.parameters), *signature.results]
        structures = {name for kind in kinds for name in self._structures(kind)}
        if signature.marks & {ir.Mark.PRIMITIVE, ir.Mark.KERNEL}:
            self.external[signature.name] = signature
            self._uses.setdefault(signature.name, set()).update(structures)
        return structures
