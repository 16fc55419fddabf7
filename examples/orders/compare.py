"""Check the program's orders against PARI's `hyperellcharpoly`, and time both.

Usage: python compare.py PROGRAM FIRST LAST. PARI is reached through cypari2, which comes with Sage.
"""

import subprocess
import sys
from time import perf_counter

from cypari2 import Pari

F = [1, 7, 0, 3, 0, 1]  # y^2 = x^5 + 3x^3 + 7x + 1


def main(program: str, first: str, last: str) -> int:
    start = perf_counter()
    lines = subprocess.check_output([program, first, last, *map(str, F)], text=True).splitlines()
    ours = perf_counter() - start
    found = {int(p): order for p, order in map(str.split, lines)}

    pari = Pari(sizemax=1 << 30)
    pari.default("debugmem", 0)
    f = pari.Polrev(F)
    primes = [int(p) for p in pari.primes([max(int(first), 3), int(last)]) if f.poldisc() % p]
    start = perf_counter()
    expected = {p: str(pari.hyperellcharpoly(f * pari.Mod(1, p)).subst("x", 1)) for p in primes}
    theirs = perf_counter() - start

    undecided = [p for p in primes if found.get(p) == "?"]
    if found != expected | dict.fromkeys(undecided, "?"):
        print("the orders differ:", sorted(set(found.items()) ^ set(expected.items())))
        return 1
    print(f"{len(primes) - len(undecided)} orders agree with PARI, {len(undecided)} undecided")
    print(f"Mumford {ours:.3f} s, PARI {theirs:.3f} s")
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 4 else __doc__)
