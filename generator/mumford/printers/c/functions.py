"""One procedure as a C function.

A result that is not a scalar is written through a pointer, at the return.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from mumford.machine.portable import filled
from mumford.printers.c.declarations import (
    declaration,
    declarations,
    pointer,
    safe_name,
    short_zeros,
)
from mumford.printers.c.expressions import CExpressions, PrintingManner, reads_path
from mumford.printers.c.stack import wipe_statements
from mumford.printers.c.steps import assembly_lines
from mumford.printers.c.text import WIDTH, comment_text, function, wrapped
from mumford.printers.shared.frames import Depth
from mumford_core.ir import procedures as ir
from mumford_core.ir.procedures import Access, Array, Expression, Mark, Scalar, Slice, Struct, Type
from mumford_core.language.procedures.expressions import negation

_COMPOUND = ("+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>")


def _has_words(kind: Type) -> bool:
    """Whether a type is aligned to 32 bits."""
    if isinstance(kind, Struct):
        return any(_has_words(member) for _, member in kind.members)
    if isinstance(kind, Array | Slice):
        return _has_words(kind.element)
    return kind not in (Scalar.BYTE, Scalar.DIGIT)


def _uninitialised(node: ir.Statement, manner: PrintingManner) -> list[ir.Variable]:
    """Return the variables that a statement makes, but cannot declare with a value in C."""
    match node:
        case ir.Declare(variable, value):
            by_call = (Array, Struct) if manner.freestanding else Array
            is_whole = value and not (isinstance(value, ir.Zero) or isinstance(value.type, by_call))
            is_zeros = isinstance(value, ir.Zero) and short_zeros(value.type, manner.freestanding)
            return [] if is_whole or is_zeros else [variable]
        case ir.Invoke(declares=declares):
            return [x for x in declares if not isinstance(x.type, Scalar)]
    return []


def _broken(line: str) -> Iterator[str]:
    """Break a statement that is too wide after a comma, or before an operator."""
    margin = " " * (len(line) - len(line.lstrip()) + 8)
    while len(line) + 4 > WIDTH and "/*" not in line:
        gaps = [x.end() - 1 for x in re.finditer(r", | (?=[-+&|^?:]+ )", line[: WIDTH - 4])]
        if not gaps or gaps[-1] <= len(margin):
            break
        yield line[: gaps[-1]]
        line = margin + line[gaps[-1] + 1 :]
    yield line


def _choice(node: ir.Statement) -> tuple[Expression, Expression, Expression, Expression] | None:
    """Return the place, the condition and the values of a branch that only picks a scalar."""
    match node:
        case ir.If(condition, (ir.Assign(place, a),), (ir.Assign(same, b),)) if place == same:
            return (place, condition, a, b) if isinstance(place.type, Scalar) else None
    return None


def _is_compound(node: ir.Statement) -> bool:
    return isinstance(node, ir.If | ir.While | ir.For) and not _choice(node)


class CFunction(CExpressions):
    """Prints the head and the statements of one procedure."""

    def _head(self) -> str:
        signature, marks = self.signature, self.signature.marks
        split = bool(signature.context)
        ordered = [*signature.parameters[:split], *self.results, *signature.parameters[split:]]
        parameters = [text for x in ordered for text in self._parameter(x)]
        parameters += [f"const mf_path *{self.path}"] * (signature.name in self.manner.given_path)
        scalars = [declaration(x, "") for x in signature.results if isinstance(x, Scalar)]
        is_shared = self.manner.small and any(isinstance(x, ir.For) for x in self.nodes)
        static = "static" if self.manner.direct else "MF_UNUSED static"  # no `#if` hides a caller
        kind = "MF_INLINE" if Mark.INLINE in marks and not is_shared else static
        kind = f"MF_NOINLINE {kind}" if marks & {Mark.NOINLINE, Mark.ENTRY} else kind
        kind = f"MF_ON_{self.vectors.upper()} {kind}" if self.vectors else kind
        head = f"{kind} {(*scalars, 'void')[0]} mf_{signature.name}("
        return wrapped(head, parameters or ["void"])

    def wiping(self, inner: ir.Signature, depth: Depth) -> str:
        """Print a function that calls `inner`, and then clears the stack that the call used."""
        call = f"{self._call(inner, inner.parameters, self.results)};"
        wipe = wipe_statements(depth, self.manner.direct)
        if not (inner.results and isinstance(inner.results[0], Scalar)):
            return function(self._head(), [*_broken(call), *wipe])
        name = self._unused_name("result")
        call = f"{declaration(inner.results[0], name)} = {call}"
        body = [*_broken(call), *wipe, f"return {name};"]
        return function(self._head(), body)

    def text(self) -> str:
        lines = [part for line in self._block(self.body) for part in _broken(line)]
        if Mark.ASSEMBLED in self.signature.marks:
            lines[:0] = assembly_lines(ir.Procedure(self.signature, self.body))
        given = self.manner.given_path
        has_path = self.manner.direct or self.signature.name in given
        if not has_path and reads_path(self.nodes, given):
            lines[:0] = [f"const mf_path *{self.path} = mf_path_here();", ""]
        return function(self._head(), [*filled(self._unused(lines)), *lines])

    def _unused(self, lines: Sequence[str]) -> Iterator[str]:
        """Mark the parameters that this curve's version of the procedure does not read."""
        for x in self.signature.parameters:
            if x not in self.nodes:
                yield f"(void){safe_name(x.name)};"
            counted = isinstance(x.type, Slice) and x.type.counted
            if counted and not any(f"{x.name}_len" in line for line in lines):
                yield f"(void){x.name}_len;"

    def _parameter(self, x: ir.Variable) -> Iterator[str]:
        if isinstance(x.type, Scalar) and x.access is Access.READ:
            yield declaration(x.type, safe_name(x.name))
        else:
            yield pointer(x.type, safe_name(x.name), x.access is Access.READ)
        if isinstance(x.type, Slice) and x.type.counted:
            yield f"size_t {x.name}_len"

    def _block(self, block: ir.Block) -> Iterator[str]:
        """Print a block.

        Each run of simple statements opens with its variables that have no initialiser.
        """
        for _, run in groupby(self._with_calls_as_conditions(block), _is_compound):
            nodes = list(run)
            pairs = ((x, _choice(y)) for x, y in pairwise(nodes))
            chosen = {y[0] for x, y in pairs if y and x == ir.Declare(y[0])}  # type: ignore[arg-type]
            made = (x for node in nodes for x in _uninitialised(node, self.manner))
            yield from declarations(
                (x.name, x.type) for x in made if x not in (*chosen, self.in_place)
            )
            for node in nodes:
                if (choice := _choice(node)) and choice[0] in chosen:
                    chosen.remove(choice[0])
                    yield f"{declaration(choice[0].type, '')} {next(self._statement(node))}"
                else:
                    yield from self._statement(node)

    def _with_calls_as_conditions(self, block: ir.Block) -> list[ir.Statement]:
        """Move a call into the condition of the one branch that reads its result.

        C allows that even if the call changes its arguments.
        """
        kept: list[ir.Statement] = []
        for node in block:
            match kept[-1:], node:
                case [ir.Invoke(callee, arguments, (flag,), (new,))], ir.If(test) if (
                    flag == new and flag.type is Scalar.BOOL and self.nodes.count(flag) == 3
                ):
                    call = ir.Call(callee, arguments, Scalar.BOOL)
                    if test in (flag, negation(flag)):
                        kept.pop()
                        node = replace(node, condition=call if test == flag else negation(call))
            kept.append(node)
        return kept

    def _chosen(self, *parts: Expression) -> str:
        return "{} ? {} : {}".format(*(self._operand(x, "or") for x in parts))

    def _nested(self, head: str, block: ir.Block, braced: bool = False) -> list[str]:
        """Print a head with its body.

        A body of one line, or a bare loop in a loop, has no braces unless it is `braced`.
        """
        body = [f"    {line}" for line in self._block(block)]
        is_nest = len(body) == 2 and head.startswith("for") and isinstance(block[0], ir.For)
        if (len(body) == 1 or is_nest) and not braced and not isinstance(block[0], ir.Comment):
            return [head, *body]
        return [f"{head} {{", *body, "}"]

    def _statement(self, node: ir.Statement) -> Iterator[str]:
        match node:
            case ir.Comment(text):
                yield f"/* {comment_text(text)} */"
            case ir.Declare(variable, value):
                if value and _uninitialised(node, self.manner):
                    yield self._assignment(variable, value)
                elif value:
                    declared = declaration(variable.type, safe_name(variable.name))
                    is_zero = isinstance(value, ir.Zero)
                    text = (
                        short_zeros(value.type, self.manner.freestanding)
                        if is_zero
                        else self._value(value)
                    )
                    yield f"{declared} = {text};"
            case ir.Assign(place, value):
                yield self._assignment(place, value)
            case ir.Invoke():
                yield from self._invoke(node)
            case ir.If() if choice := _choice(node):
                yield f"{self._value(choice[0])} = {self._chosen(*choice[1:])};"
            case ir.If(condition, then, otherwise):
                lines = self._nested(f"if ({self._value(condition)})", then, bool(otherwise))
                if len(otherwise) == 1 and isinstance(otherwise[0], ir.If):
                    first, *rest = self._block(otherwise)
                    lines[-1:] = [f"}} else {first}", *rest]
                elif otherwise:
                    lines[-1:] = self._nested("} else", otherwise, braced=True)
                yield from lines
            case ir.While(condition, body):
                head = f"while ({self._value(condition)})" if condition else "for (;;)"
                yield from self._nested(head, body)
            case ir.For(counter, start, stop, step, body, backwards, unrolled):
                i, advance = safe_name(counter.name), f" += {step}" if step > 1 else "++"
                low, high = (self._operand(x, "<") for x in (start, stop))
                head = (
                    f"{i} = {high}; {i}-- > {low};"
                    if backwards
                    else f"{i} = {low}; {i} < {high}; {i}{advance}"
                )
                steps = isinstance(body[0], ir.Invoke) and body[0].callee.name in self.manner.steps
                limbs = "BARRIERS" if (low + high).isdigit() and _hides_loads(body) else "LIMBS"
                over = "STEPS" if steps else "LANES" if self.vectors else limbs
                yield from [f"MF_{over}_UNROLL"] * (unrolled and not self.manner.small)
                yield from self._nested(f"for (size_t {head})", body)
            case ir.Jump(keyword):
                yield f"{keyword};"
            case ir.Return(values):
                stored = [x for x in values if not isinstance(x.type, Scalar)]
                yield from () if self.in_place else map(self._assignment, self.results, stored)
                if len(stored) < len(values):
                    yield f"return {self._value(values[0])};"
                elif node is not self.body[-1]:
                    yield "return;"

    def _assignment(self, place: Expression, value: Expression) -> str:
        register = ir.register_of(place.type) if self.vectors else None
        if (
            register
            and place.type != register
            and not {type(place), type(value)} & {ir.Part, ir.Zero}
        ):
            # A compiler would call a function for this copy.
            count = ir.size_of(place.type, 64) // ir.size_of(register, 64)
            return (
                f"mf_{register.name}_copy({self._address(place)}, {self._address(value)}, {count});"
            )
        if self.manner.freestanding and not isinstance(place.type, Scalar):
            size, target = f"sizeof({declaration(place.type, '')})", self._address(place)
            unit = "words" if _has_words(place.type) else "bytes"
            if isinstance(value, ir.Zero):
                return f"mf_clear_{unit}({target}, {size});"
            return f"mf_copy_{unit}({target}, {self._address(value)}, {size});"
        if isinstance(value, ir.Zero) or isinstance(place.type, Array):
            size, target = f"sizeof({declaration(place.type, '')})", self._address(place)
            if isinstance(value, ir.Zero):
                return f"memset({target}, 0, {size});"
            return f"memmove({target}, {self._address(value)}, {size});"
        match value:
            case ir.BinaryOperation(sign, left, right) if left == place and sign in _COMPOUND:
                return f"{self._value(place)} {sign}= {self._value(right)};"
        return f"{self._value(place)} = {self._value(value)};"

    def _invoke(self, node: ir.Invoke) -> Iterator[str]:
        has_scalar = bool(node.callee.results) and isinstance(node.callee.results[0], Scalar)
        stored = self.results if node.returns else [*filter(None, node.places[has_scalar:])]
        call = self._call(node.callee, node.arguments, stored)
        scalar = node.places[0] if has_scalar and not node.returns else None
        if node.returns:
            last = node is self.body[-1]
            yield from (
                [f"return {call};"] if has_scalar else [f"{call};", *["return;"] * (not last)]
            )
        elif isinstance(scalar, ir.Variable) and scalar in node.declares:
            yield f"{declaration(scalar.type, safe_name(scalar.name))} = {call};"
        else:
            yield f"{self._value(scalar)} = {call};" if scalar else f"{call};"


def _hides_loads(block: ir.Block) -> bool:
    """Whether words of an array pass through barriers."""
    calls = (x for x in ir.walk(block) if isinstance(x, ir.Call))
    hidden = (x.arguments[0] for x in calls if x.callee.name == "word_barrier")
    return any(isinstance(x, ir.Index) for x in hidden)
