"""The packed form: the products and sums of one formula, arranged in lanes. It knows no field."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, TypeVar

from mumford_core.ir.network import Kind, Network, Weight

V = TypeVar("V")
Names = Sequence[Sequence[Sequence[str]]]  # by operand, vector and lane; "" for a spare lane


class PackJob(StrEnum):
    INPUT = "input"
    SUM = "sum"  # of two vectors with weights 1 and -1
    WEIGHED = "weighed"  # a sum of any vectors with small weights, in which None is zero
    SCALE = "scale"  # a product by a constant
    SQUARE = "square"
    PRODUCT = "product"


class WeightedLane(NamedTuple):
    """`weight` times a lane of a pack, or the number `weight` if `pack` is None."""

    weight: int
    pack: int | None
    lane: int = 0


ZERO_LANE = WeightedLane(0, None)
Vector = tuple[WeightedLane | None, ...]  # None in a lane that is not used


@dataclass(frozen=True)
class Pack:
    """A sum of vectors, or of the products of pairs of them; or an input, with lanes by name."""

    job: PackJob
    operands: tuple[Vector, ...] = ()
    place: tuple[int, int] | None = None
    names: tuple[str, ...] = ()
    addends: tuple[Vector, ...] = ()  # added to products; their weights are small and positive


@dataclass(frozen=True)
class Packing:
    width: int
    packs: tuple[Pack, ...]
    outputs: tuple[Vector, ...]


def named_packs(names: Names) -> tuple[list[Pack], dict[str, WeightedLane]]:
    """The packs that hold the inputs, and the place of each name in them."""
    packs = [
        Pack(PackJob.INPUT, place=(operand, index), names=tuple(lanes))
        for operand, vectors in enumerate(names)
        for index, lanes in enumerate(vectors)
    ]
    places = {x: WeightedLane(1, i, j) for i, y in enumerate(packs) for j, x in enumerate(y.names)}
    return packs, places


def input_packs(network: Network, names: Names) -> tuple[list[Pack], dict[int, WeightedLane]]:
    """The packs that hold the inputs, and the place of each input node in them."""
    packs, places = named_packs(names)
    return packs, {i: places[x.symbol] for i, x in enumerate(network.nodes) if x.kind is Kind.INPUT}


def interpret(
    network: Network,
    variable: Callable[[int], V],
    constant: Callable[[Weight], V],
    product: Callable[[V, V], V],
    weighted_sum: Callable[[Sequence[Weight], Sequence[V]], V],
) -> list[V]:
    """Compute the results of a network in a packer's own values. Reductions are ignored."""
    results: dict[int, V] = {}
    values: list[V] = []
    for index, node in enumerate(network.nodes):
        x = [values[i] for i in node.operands]
        match node.kind:
            case Kind.INPUT | Kind.PARAM:
                value = variable(index)
            case Kind.CONST:
                value = constant(node.weights[0])
            case Kind.MUL:
                value = product(x[0], x[-1])
            case Kind.SUM:
                value = weighted_sum(node.weights, x)
            case Kind.REDC | Kind.MARK:
                value = x[0]
            case Kind.OUTPUT:
                value = results[int(node.symbol)] = x[0]
            case _:
                raise ValueError(f"packs have no {node.kind}")
        values.append(value)
    return [results[i] for i in sorted(results)]


def in_order(names: Sequence[str], width: int) -> list[Sequence[str]]:
    """Lay an operand's names out in vectors, from the first lane on, with "" in spare lanes."""
    return [[*names[i : i + width], *[""] * width][:width] for i in range(0, len(names), width)]
