"""`make mutants`: run the whole set, and print its counts. An argument is another seed."""

import sys

from mutation import STAGES, run

print(f"{'stage':10} {'fault':26} {'rejected':>8} {'equivalent':>11}")
totals = [0, 0]
for stage, count in STAGES.items():
    tally = run(stage, count, *sys.argv[1:2])
    for kind in sorted({kind for kind, _ in tally}):
        counts = tally[kind, "rejected"], tally[kind, "equivalent"]
        totals = [a + b for a, b in zip(totals, counts, strict=True)]
        print(f"{stage:10} {kind:26} {counts[0]:8} {counts[1]:11}", flush=True)
print(f"{'all':37} {totals[0]:8} {totals[1]:11}")
