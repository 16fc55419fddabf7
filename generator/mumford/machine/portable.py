"""Prints word programs as portable C that calls the helpers in `runtime/`.

Short numbers get a variable for each word, which a compiler can keep in a register. Long numbers
become arrays and loops, which compile in far less time.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from mumford.machine.assembly import word_at
from mumford_core.ir.words import Do, Instruction, Limbs, Word, WordProgram

_LONGEST_UNROLLED = 20
_WIDTH = 96  # of a line in a function's body
_WORDWISE = (Do.LOAD, Do.STORE, Do.AND, Do.OR, Do.XOR, Do.SLIDE, Do.SHIFT)


def is_looped(program: WordProgram) -> bool:
    return any(len(x.results) > _LONGEST_UNROLLED for x in program.instructions)


def filled(parts: Iterable[str], start: str = "", between: str = " ", end: str = "") -> list[str]:
    """Put as many parts on each line as fit, between a `start` and an `end`."""
    lines: list[str] = []
    for part in parts:
        if lines and len(longer := lines[-1] + between + part) + len(end) <= _WIDTH:
            lines[-1] = longer
        else:
            lines.append(start + part)
    return [line + end for line in lines]


class PortableC:
    def __init__(self) -> None:
        self._elements: dict[Word, tuple[str, int]] = {}  # each word in an array: name and index
        self._gathers: dict[Limbs, str] = {}  # the arrays that `_gathered` has declared
        self._scratch: dict[str, None] = {}  # the carry `k` and the column `sum`, if they are used
        self._read: set[Word] = set()
        self._bits = 0

    def body(self, program: WordProgram, arrays: Sequence[str]) -> list[str]:
        """Print a word program as lines of C.

        Each instruction starts a line, except in a row of like ones that have no carries.
        """
        self._bits = program.word_bits
        instructions, looped, lines = program.instructions, is_looped(program), list[str]()
        first_store = next((i for i, x in enumerate(instructions) if x.do is Do.STORE), 0)
        # A word is read where it lies, unless a store may have replaced it by then.
        late = {w for x in instructions[first_store:] for w in (*x.a, *x.b, *x.c) if not looped}
        for x in (x for x in instructions if x.do is Do.LOAD):
            cells = enumerate(x.results, x.number)
            self._elements |= {w: (x.text, i) for i, w in cells if w not in late}
        self._read = read = {w for x in instructions for w in (*x.a, *x.b, *x.c)}
        for _, row in groupby(instructions, lambda x: x.do if x.do in _WORDWISE else id(x)):
            lines += filled(statement for x in row for statement in self._statements(x, looped))
        declared = [w for x in instructions for w in x.results if w not in self._elements]
        head = filled([*self._scratch, *declared], "mf_word ", ", ", ";")
        return head + lines + filled(f"(void){word};" for word in declared if word not in read)

    def _statements(self, x: Instruction, looped: bool) -> Iterable[str]:
        is_long = looped and x.do in _LOOPS and len(x.results) > 2
        return self._loop(x) if is_long else self._unrolled(x)

    def _set_carry(self, value: str = "0") -> str:
        self._scratch["k"] = None
        return f"k = {value};"

    def _word(self, word: Word) -> str:
        if word in self._elements:
            return "{}[{}]".format(*self._elements[word])
        return word if isinstance(word, str) else f"{word:#x}u" if word > 9 else str(word)

    def _unrolled(self, x: Instruction) -> Iterator[str]:
        a, b, c = ([self._word(word) for word in vector] for vector in (x.a, x.b, x.c))
        match x.do:
            case Do.NOTE:
                yield f"/* {x.text} */"
            case Do.LOAD:
                cells = enumerate(x.results, x.number)
                yield from (f"{w} = {x.text}[{i}];" for i, w in cells if w not in self._elements)
            case Do.STORE:
                yield from (
                    f"{x.text}[{index}] = {word};" for index, word in enumerate(a, x.number)
                )
            case Do.AND:
                yield f"{x.results[0]} = {a[0]} & {b[0]};"
            case Do.OR:
                yield f"{x.results[0]} = {a[0]} | {b[0]};"
            case Do.XOR:
                for result, *terms in zip(x.results, a, b, strict=True):
                    yield f"{result} = {' ^ '.join(t for t in terms if t != '0') or 0};"
            case Do.SLIDE:
                slid = "mf_word_term((mf_word){} << {})" if x.number > 0 else "(mf_word){} >> {}"
                for result, word in zip(x.results, a, strict=True):
                    yield f"{result} = {slid.format(word, abs(x.number))};"
            case Do.CLMUL if a == b:
                yield f"{x.results[0]} = mf_limb_clsqr(&{x.results[1]}, {a[0]});"
            case Do.CLMUL:
                yield f"{x.results[0]} = mf_limb_clmul(&{x.results[1]}, {a[0]}, {b[0]});"
            case Do.ZERO:
                yield f"{x.results[0]} = mf_word_zero_mask({' | '.join(a)});"
            case Do.SHIFT:
                halves = (
                    f"(mf_word){a[0]} >> {x.number}",
                    f"(mf_word){a[1]} << {self._bits - x.number}",
                )
                kept = [half for half, word in zip(halves, x.a, strict=True) if word != 0]
                yield f"{x.results[0]} = {' | '.join(kept)};"
            case Do.ADD | Do.SUB:
                yield from self._chain(x)
            case Do.COND_SUB:
                yield self._set_carry()
                for index in range(len(a)):
                    target = f"{x.results[index]} = " if index < len(x.results) else ""
                    yield f"{target}mf_limb_sub(&k, {a[index]}, {b[index]});"
                yield "k = mf_word_barrier(0 - k);"
                yield from (f"{r} ^= k & ({r} ^ {w});" for r, w in zip(x.results, a, strict=False))
            case Do.ROW if len(x.results) == 1:
                product = f"mf_word_mul_low({b[0]}, {c[0]})"
                yield f"{x.results[0]} = {' + '.join([product, *a[:1]])};"
            case Do.ROW if len(b) == 1 and not a:
                yield f"{x.results[0]} = mf_word_mul(&{x.results[1]}, {b[0]}, {c[0]});"
            case Do.ROW:
                yield self._set_carry()
                for index, word in enumerate(b):
                    term = self._word(word_at(x.a, index))
                    yield f"{x.results[index]} = mf_limb_mul_add(&k, {word}, {c[0]}, {term});"
                yield from (f"{top} = k;" for top in x.results[len(b) :])
            case Do.COLUMN:
                self._scratch["sum[3]"] = None
                yield from (f"sum[{i}] = {self._word(word_at(x.a, i))};" for i in range(3))
                yield from (f"mf_limb_column(sum, {u}, {v});" for u, v in zip(b, c, strict=True))
                yield from (f"{r} = sum[{i}];" for i, r in enumerate(x.results))

    def _chain(self, x: Instruction) -> Iterator[str]:
        pairs = [
            (self._word(word_at(x.a, index)), self._word(word_at(x.b, index)))
            for index in range(len(x.results))
        ]
        if len(pairs) == 1 and not x.c:
            sign = "+" if x.do is Do.ADD else "-"
            yield f"{x.results[0]} = {pairs[0][0]} {sign} mf_word_term({pairs[0][1]});"
        elif len(pairs) == 2 and not x.c and x.results[0] in self._read:
            (a0, b0), (a1, b1) = pairs
            yield f"{x.results[0]} = mf_pair_{x.do}(&{x.results[1]}, {a0}, {a1}, {b0}, {b1});"
        else:
            yield self._set_carry(self._carry(x))
            for result, (a, b) in zip(x.results, pairs, strict=True):
                yield f"{result} = mf_limb_{x.do}(&k, {a}, {b});"
        if x.do is Do.SUB and len(x.results) > len(x.a):  # hide that the top word is a mask
            yield f"{x.results[-1]} = mf_word_barrier({x.results[-1]});"

    def _carry(self, x: Instruction) -> str:
        return f"(mf_word){self._word(x.c[0])} >> {self._bits - 1}" if x.c else "0"

    def _loop(self, x: Instruction) -> list[str]:
        lines: list[str] = []
        array, size = f"{x.results[0]}s", len(x.results)
        vectors = f"{self._vector(x.a, lines)}, {self._vector(x.b, lines)}"
        last = {Do.ROW: f", {self._word(word_at(x.c, 0))}", Do.COND_SUB: ""}.get(x.do)
        last = f", {self._carry(x)}" if last is None else last
        lines.append(f"mf_word {array}[{size}];")
        lines.append(f"mf_long_{x.do}({array}, {size}, {vectors}{last});")
        self._elements.update({word: (array, index) for index, word in enumerate(x.results)})
        return lines

    def _vector(self, vector: Limbs, lines: list[str]) -> str:
        """A pointer and a length. Words that are not adjacent are copied to a new array first."""
        if not vector:
            return "NULL, 0"
        array, start = self._elements.get(vector[0], ("", 0))
        if any(self._elements.get(w) != (array, start + i) for i, w in enumerate(vector)):
            array, start = self._gathered(vector, lines), 0
        return f"{array} + {start}, {len(vector)}" if start else f"{array}, {len(vector)}"

    def _gathered(self, vector: Limbs, lines: list[str]) -> str:
        if vector not in self._gathers:
            self._gathers[vector] = name = f"g{len(self._gathers)}"
            storage = "static " if all(isinstance(word, int) for word in vector) else ""
            words = ", ".join(map(self._word, vector))
            lines.append(f"{storage}const mf_word {name}[] = {{{words}}};")
        return self._gathers[vector]


_LOOPS = (Do.ADD, Do.SUB, Do.ROW, Do.COND_SUB)
