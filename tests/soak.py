"""Compares many seeded small tables with the oracle, and rechecks each by the reference.

python tests/soak.py [COUNT [FIRST_SEED]]
"""

import json
import sys
import time
from collections import Counter

from oracle import computed, expected, seeded_case

import refpca
from refpca.engine.bounds import certify
from refpca.engine.integers.limbs import Limbs
from refpca.engine.integers.lists import FlintLists, Lists
from refpca.engine.search import residuals

KEEP = (None, None, 1, "50%", "75%", "kaiser", "broken-stick")


def main(count=20_000, first=0):
    outcomes, slowest = Counter(), 0.0
    for seed in range(first, first + count):
        rows, digits, options = seeded_case(seed)
        # Tables this small would always be held as lists.
        residuals.fastest_form = certify.fastest_form = (
            lambda *_, form=(Lists, FlintLists, Limbs)[seed % 3]: form
        )
        start = time.perf_counter()
        try:
            answer = computed(rows, digits, **options)
        except refpca.Undecided:
            outcomes["undecided"] += 1
            continue
        slowest = max(slowest, time.perf_counter() - start)
        if answer:
            fit = refpca.pca(rows, digits, keep=KEEP[seed % len(KEEP)], **options)
            refpca.recheck(json.loads(json.dumps(fit.certificate(scores=True))))
        if answer != expected(rows, digits, **options):
            outcomes["wrong"] += 1
            print("wrong at seed", seed, flush=True)
        else:
            outcomes["right" if answer else "rightly refused"] += 1
    print(dict(outcomes), f"slowest {slowest:.2f} s")
    return bool(outcomes["wrong"])


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
