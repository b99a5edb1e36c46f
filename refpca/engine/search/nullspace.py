"""Finds integer null vectors, by elimination modulo a prime and Dixon's lifting. Untrusted."""

from collections.abc import Iterator
from itertools import count, islice
from math import gcd, isqrt

from refpca.engine import tuning
from refpca.engine.integers.backends import product
from refpca.engine.integers.product import Matrix, Packing, largest, length, transpose, unit_rows
from refpca.extras import accelerator
from refpca.progress import track


def null_vectors(matrix: Matrix, wanted: int) -> Matrix | None:
    """A basis of the null space of a square matrix, if it has `wanted` dimensions."""
    if wanted == 1 and not any(map(sum, matrix)):  # as for any centred matrix
        return [[1] * len(matrix)]
    if len(matrix) - _rank_at_least(matrix) < wanted:
        return None
    # Contents of rows and columns only lengthen the lifting, so take them out.
    rows = [[entry // (content or 1) for entry in row] for row, content in _with_contents(matrix)]
    columns, contents = zip(*_with_contents(transpose(rows)), strict=True)
    contents = tuple(content or 1 for content in contents)
    rows = transpose(
        [[x // c for x in column] for column, c in zip(columns, contents, strict=True)]
    )
    found = _null_basis(rows, wanted)
    return [_unscaled(v, contents) for v in found] if len(found) == wanted else None


def _rank_at_least(matrix: Matrix) -> int:
    """The rank modulo a prime, where that is far cheaper than the gcds and the lifting."""
    prime = next(primes())
    if flint := accelerator("flint"):
        return int(flint.nmod_mat([[x % prime for x in row] for row in matrix], prime).rank())
    return len(_eliminate(matrix, prime)[0]) if length(matrix) > len(matrix) ** 2 else 0


def _null_basis(rows: Matrix, wanted: int) -> Matrix:
    """Empty if the null space is seen to have fewer than `wanted` dimensions."""
    is_short = length(rows) <= tuning.FLINT_NULL_SPACE_UP_TO_BITS
    if (
        len(rows) >= tuning.FLINT_NULL_SPACE_FROM_SIZE
        and is_short
        and (flint := accelerator("flint"))
    ):
        basis, nullity = flint.fmpz_mat(rows).nullspace()
        return [list(map(int, vector)) for vector in basis.transpose().tolist()[:nullity]]
    for prime in islice(primes(), 3):  # a prime may divide a minor by bad luck
        pivot_rows, pivot_columns, inverse = _eliminate(rows, prime)
        if len(rows) - len(pivot_rows) < wanted:
            break
        if (found := _lift(rows, pivot_rows, pivot_columns, inverse, prime)) is not None:
            return found
    return []


def _with_contents(rows: Matrix) -> Iterator[tuple[list[int], int]]:
    return ((row, gcd(*row)) for row in rows)


def _unscaled(vector: list[int], contents: tuple[int, ...]) -> list[int]:
    common = 1
    for entry, content in zip(vector, contents, strict=True):
        if entry:
            common *= content // gcd(common, content)
    return [entry * common // content for entry, content in zip(vector, contents, strict=True)]


def primes() -> Iterator[int]:
    return (n for n in count(0xE1C3_5A97_0B4D_2F1, 2) if pow(2, n - 1, n) == pow(3, n - 1, n) == 1)


def _eliminate(matrix: Matrix, prime: int) -> tuple[list[int], list[int], Matrix]:
    """Rows and columns of a largest invertible block modulo the prime, and its inverse.

    Gauss-Jordan elimination on [matrix | I], with each row packed into one integer. A finished
    column is shifted out, and a row is reduced only when it becomes the pivot.
    """
    size = len(matrix)
    slot_bytes = (2 * prime.bit_length() + size.bit_length() + 1) // 8 + 1
    slot = 8 * slot_bytes
    mask = (1 << slot) - 1
    packing = Packing(slot_bytes, size)
    rows = [packing.pack([entry % prime for entry in row]) for row in matrix]
    pivot_rows: list[int] = []
    pivot_columns: list[int] = []
    unused = list(range(size))
    for column in track(range(size), "eliminating"):
        leads = [(row & mask) % prime for row in rows]
        rows = [row >> slot for row in rows]
        chosen = next((i for i in unused if leads[i]), None)
        if chosen is None:
            continue
        # The identity's columns are appended in the order in which their rows become pivots.
        entries = packing.unpack(rows[chosen])
        entries[size - column - 1 + len(pivot_rows)] = 1
        reciprocal = pow(leads[chosen], -1, prime)
        pivot = packing.pack([entry * reciprocal % prime for entry in entries])
        rows = [row + (prime - a) * pivot if a else row for row, a in zip(rows, leads, strict=True)]
        rows[chosen] = pivot
        unused.remove(chosen)
        pivot_rows.append(chosen)
        pivot_columns.append(column)
    rank = len(pivot_rows)
    inverse = [[x % prime for x in packing.unpack(rows[i])[:rank]] for i in pivot_rows]
    return pivot_rows, pivot_columns, inverse


def _lift(
    matrix: Matrix, pivot_rows: list[int], pivot_columns: list[int], inverse: Matrix, prime: int
) -> Matrix | None:
    """Solve for the pivot coordinates of one null vector per free column."""
    size, rank = len(matrix), len(pivot_rows)
    free = sorted(set(range(size)) - set(pivot_columns))
    if not rank:
        return unit_rows(size, free)
    block = [[matrix[i][j] for j in pivot_columns] for i in pivot_rows]
    remainder = [[-matrix[i][j] for j in free] for i in pivot_rows]
    solution, modulus = [[0] * len(free) for _ in pivot_rows], 1
    hadamard = rank * (largest(matrix).bit_length() + rank.bit_length())
    last, next_try = 2 * hadamard // (prime.bit_length() - 1) + 2, 1
    for step in track(range(1, last + 1), "lifting"):
        reduced = [[entry % prime for entry in row] for row in remainder]
        digit = [[entry % prime for entry in row] for row in product(inverse, reduced)]
        remainder = [
            [(a - b) // prime for a, b in zip(old, taken, strict=True)]
            for old, taken in zip(remainder, product(block, digit), strict=True)
        ]
        solution = [
            [a + b * modulus for a, b in zip(old, new, strict=True)]
            for old, new in zip(solution, digit, strict=True)
        ]
        modulus *= prime
        if step not in (next_try, last):
            continue
        next_try += next_try // 3 + 1
        if cleared := _clear_denominators(transpose(solution), modulus):
            vectors = [[0] * size for _ in free]
            for vector, own, (numerators, denominator) in zip(vectors, free, cleared, strict=True):
                vector[own] = denominator
                for column, numerator in zip(pivot_columns, numerators, strict=True):
                    vector[column] = numerator
            if not largest(product(matrix, transpose(vectors))):
                return vectors
    return None


def _clear_denominators(residues: Matrix, modulus: int) -> list[tuple[list[int], int]] | None:
    """Each row as small numerators over a small denominator, by Euclid's algorithm."""
    bound, half = isqrt(modulus // 2), modulus // 2
    cleared, denominator = [], 1
    for row in residues:
        numerators: list[int] = []
        for residue in row:
            numerator = (residue * denominator + half) % modulus - half
            if abs(numerator) > bound:
                previous, numerator, previous_factor, factor = modulus, numerator % modulus, 0, 1
                while numerator > bound:
                    quotient = previous // numerator
                    previous, numerator = numerator, previous - quotient * numerator
                    previous_factor, factor = factor, previous_factor - quotient * factor
                denominator *= factor
                if abs(denominator) > bound:
                    return None
                numerators = [earlier * factor for earlier in numerators]
            numerators.append(numerator)
        cleared.append((numerators, denominator))
    return cleared
