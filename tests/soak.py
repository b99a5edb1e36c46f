"""Compares many seeded small tables with the oracle. Too long for the test suite.

python tests/soak.py [COUNT [FIRST_SEED]]
"""

import sys
import time
from collections import Counter

from oracle import computed, expected, seeded_case

import refpca
from refpca.engine.integers.limbs import Limbs
from refpca.engine.integers.lists import FlintLists, Lists
from refpca.engine.search import residuals as trial


def main(count=20_000, first=0):
    outcomes, slowest = Counter(), 0.0
    for seed in range(first, first + count):
        rows, digits, options = seeded_case(seed)
        # Tables this small would always be held as lists.
        trial.fastest_form = lambda *_, form=(Lists, FlintLists, Limbs)[seed % 3]: form
        start = time.perf_counter()
        try:
            answer = computed(rows, digits, **options)
        except refpca.Undecided:
            outcomes["undecided"] += 1
            continue
        slowest = max(slowest, time.perf_counter() - start)
        if answer != expected(rows, digits, **options):
            outcomes["wrong"] += 1
            print("wrong at seed", seed, flush=True)
        else:
            outcomes["right" if answer else "rightly refused"] += 1
    print(dict(outcomes), f"slowest {slowest:.2f} s")
    return bool(outcomes["wrong"])


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
