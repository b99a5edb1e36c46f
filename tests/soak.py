"""Compares many seeded small tables with the oracle, and rechecks each by the reference.

Every 100th seed also gives a problem of up to 40 variables, which only the reference rechecks.

python tests/soak.py [COUNT [FIRST_SEED]]
"""

import json
import sys
import time
from collections import Counter
from fractions import Fraction

import numpy as np
from oracle import computed, expected, seeded_case
from tables import with_spectrum

import refpca
from refpca.engine.bounds import certify
from refpca.engine.integers.limbs import Limbs
from refpca.engine.integers.lists import FlintLists, Lists
from refpca.engine.search import residuals

KEEP = (None, None, 1, "50%", "75%", "kaiser", "broken-stick")


def larger_problem(seed):
    random = np.random.default_rng(seed)
    kind, digits = seed // 100 % 10, int(random.choice((3, 15, 30)))
    p = int(random.integers(2, 21 if kind in (4, 5, 6) else 41))
    rows = random.integers(-9, 10, (p + 3, p))
    if kind == 0:
        return refpca.pca(
            random.normal(size=rows.shape) * 10.0 ** random.integers(-5, 6, p), digits
        )
    if kind == 1:
        return refpca.pca(rows[: 2 + p // 2], digits)
    if kind == 2:
        gappy = np.where(
            (random.random(rows.shape) < 0.1) & (np.arange(p + 3) > 0)[:, None], np.nan, rows
        )
        return refpca.pca(gappy, digits, missing="mean")
    if kind == 3:
        return refpca.svd(rows, digits)
    square = rows[:p]
    if kind == 4:
        return refpca.eigh(square + square.T + 1j * (square - square.T), digits)
    if kind == 5:
        return refpca.eigh(square + square.T, digits, b=rows.T @ rows + np.eye(p, dtype=int))
    if kind == 6:
        lags = np.subtract.outer(range(p), range(p))
        return refpca.eigh(rows[0][np.minimum(lags % p, -lags % p)], digits)
    if kind == 7:
        scales = 10.0 ** random.uniform(0, random.integers(5, 50), p)
        return refpca.pca(random.normal(size=rows.shape) * scales, digits)
    if kind == 8:
        return refpca.pca(rows, digits, keep=int(random.integers(1, 3)))
    values = random.integers(-99, 100, p).tolist()
    values[0] = values[1] * int(random.integers(2)) + Fraction(1, 10 ** int(random.integers(99)))
    return refpca.eigh(with_spectrum(values, seed), digits)


def main(count=20_000, first=0):
    outcomes, slowest = Counter(), 0.0
    for seed in range(first, first + count):
        rows, digits, options = seeded_case(seed)
        # Tables this small would always be held as lists.
        residuals.fastest_form = certify.fastest_form = (
            lambda *_, form=(Lists, FlintLists, Limbs)[seed % 3]: form
        )
        if seed % 100 == 0:
            refpca.recheck(json.loads(json.dumps(larger_problem(seed).certificate())))
            outcomes["larger"] += 1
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
