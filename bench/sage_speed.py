"""Scalar multiplication from Sage: Sage's own against `mumford.compile`, on the same operands.

Run `.venv/bin/python bench/sage_speed.py [CURVE ...]`. The group is compiled from Sage's curve,
and scalars are Sage's integers, as long as the order. Each figure is the least of its samples.
"""

import sys
from random import Random
from time import perf_counter

import mumford

ROUNDS, CALLS, BATCH = 25, 20, 256


def measure(name: str) -> None:
    named = mumford.compile(name)
    group, divisor = mumford.compile(named.to_sage()), named.generator().to_sage()
    from sage.rings.integer import Integer

    element, random, bits = group(divisor), Random(0), named.order.bit_length()
    batch = group.random_batch(BATCH, 0)
    ways = {
        "Sage": (1, 1, lambda k: k * divisor),
        "element": (CALLS, 1, lambda k: k * element),
        "there and back": (CALLS, 1, lambda k: (k * group(divisor)).to_sage()),
        "batch": (1, BATCH, lambda _: scalars * batch),
    }
    least = dict.fromkeys(ways, float("inf"))
    for _ in range(ROUNDS):
        scalars = [Integer(random.getrandbits(bits) | 1 << bits - 1) for _ in range(BATCH)]
        assert (scalars[0] * element).to_sage() == scalars[0] * divisor
        for way, (calls, each, run) in ways.items():
            start = perf_counter()
            for k in scalars[:calls]:
                run(k)
            least[way] = min(least[way], (perf_counter() - start) / (calls * each))
    print(f"{name}, {bits} bits")
    for way, seconds in least.items():
        print(f"  {way:15}{seconds * 1e6:10.1f} us{least['Sage'] / seconds:8.0f} x")


if __name__ == "__main__":
    for name in sys.argv[1:] or ("generic1271", "g3-sutherland61"):
        measure(name)
