"""Tensor PCA: alternating least squares with any number of indices."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from math import prod

from refpca import formulas as f
from refpca.data.table import Data
from refpca.errors import InputError
from refpca.formulas import Dense
from refpca.textbook.iteration import MAX_STEPS, Iteration, Step, iterating


def kronecker(factors: Sequence[Dense]) -> Dense:
    """The outer product of the columns, flattened with the last index running fastest."""
    product = factors[0]
    for factor in factors[1:]:
        product = Dense.column((product @ factor.T).entries)
    return product


def unfold(flat: Dense, shape: Sequence[int], index: int) -> Dense:
    """The tensor as a matrix with one row per value of the given index."""
    rows: list[list[Decimal]] = [[] for _ in range(shape[index])]
    stride = prod(shape[index + 1 :])
    for position, entry in enumerate(flat.entries):
        rows[position // stride % shape[index]].append(entry)
    return Dense.of(rows)


def tensor_terms(
    entries: Data,
    shape: Sequence[int],
    count: int = 1,
    digits: int = 30,
    seed: int = 0,
    max_steps: int = MAX_STEPS,
) -> list[tuple[tuple[Step, ...], bool]]:
    """Fit a product of one factor per index, subtract it, and repeat, at most `count` times.

    `entries` lists the tensor with its last index running fastest. Returns each term's history
    and whether it converged. A step holds the factors, and its objective is half the squared
    residual. Each term is a stationary point, not always the best, and their sum is greedy.

    >>> (history, _), = tensor_terms([1, 2, 2, 4, 3, 6, 6, 12], (2, 2, 2), count=3)
    >>> history[-1].objective < 1e-60
    True
    """
    with iterating(digits, seed, max_steps) as iteration:
        rest = Dense.column(iteration.read(entries).entries)
        if len(shape) < 2 or min(shape) < 1 or prod(shape) != rest.shape[0]:
            raise InputError(
                f"{rest.shape[0]} entries do not fill a tensor of shape {tuple(shape)}"
            )
        whole = f.squared_norm(rest)
        terms: list[tuple[tuple[Step, ...], bool]] = []
        while len(terms) < count and not iteration.is_negligible(f.squared_norm(rest) / 2, whole):
            history, converged = iteration.run(_cycle(rest, shape, iteration), whole)
            terms.append((history, converged))
            rest = rest - kronecker(history[-1].vectors)
        return terms


def _cycle(flat: Dense, shape: Sequence[int], iteration: Iteration) -> Iterator[Step]:
    unfoldings = [unfold(flat, shape, index) for index in range(len(shape))]
    factors = [iteration.start(size) for size in shape]
    while True:
        for k, unfolded in enumerate(unfoldings):
            others = kronecker(factors[:k] + factors[k + 1 :])
            factors[k] = f.tensor_update(unfolded, others)
        residual = unfoldings[-1] - factors[-1] @ others.T
        # As a matrix, its norm would be the trace of a very large product.
        yield Step(tuple(factors), f.squared_norm(Dense.column(residual.entries)) / 2)
