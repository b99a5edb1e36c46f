"""Reads a certificate, trusting nothing in it, and compares its claim with what can be proved."""

import json
import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import partial
from hashlib import sha256
from inspect import signature
from itertools import chain
from math import lcm
from typing import Any

from refpca.formulas import Dense
from refpca.reference.extensions import FURTHER
from refpca.reference.intervals import Rejected, require
from refpca.reference.pca import Numbers, eigh, pca, pca_from_covariance, svd
from refpca.reference.spectrum import Hint

MAX_CELLS, MAX_COLUMNS, MAX_DIGITS = 1_000_000, 500, 20_000
MAX_EFFORT = 3 * 10**14  # the number of products, times the square of their length in bits
WORDS = {"variables", "row_labels", "notices"}  # the parts of a result that claim no number

SOLVERS: dict[str, Any] = {f.__name__: f for f in (pca, pca_from_covariance, eigh, svd, *FURTHER)}
_NUMBER = re.compile(r"(-?[0-9]{1,250000}(?:\.[0-9]{1,250000})?)(?:/([1-9][0-9]{0,250000}))?")


class Malformed(Rejected, ValueError):
    """It is not a certificate at all, or it is beyond the limits."""


def _expect(condition: object, problem: str) -> None:
    if not condition:
        raise Malformed(problem)


def _numbers(texts: Any, length: int) -> list[Fraction]:
    _expect(isinstance(texts, list) and len(texts) == length, f"a list lacks its {length} entries")
    found = [own for own in map(_NUMBER.fullmatch, texts) if own]
    _expect(len(found) == length, 'each number must be a string such as "-1.5" or "2/3"')
    return [Fraction(Decimal(own[1])) / int(Decimal(own[2] or 1)) for own in found]


def _integers(rows: Any, width: int | None = None) -> list[list[int]]:
    numbers = [_numbers(row, width or len(row)) for row in rows]
    _expect(all(x.denominator == 1 for row in numbers for x in row), "the witness is not whole")
    return [list(map(int, row)) for row in numbers]


def _check_effort(numbers: list[Any], products: int) -> None:
    common, longest = 1, max(x.numerator.bit_length() for x in numbers)
    for bottom in {x.denominator for x in numbers}:
        bits = (common := lcm(common, bottom)).bit_length() + longest
        _expect(max(products, 100) * bits**2 <= MAX_EFFORT, "its numbers are too long to recheck")


def _options(given: dict[str, Any], n: int, p: int) -> dict[str, Any]:
    options = {key: value for key, value in given.items() if key != "problem"}
    _expect(type(given["digits"]) is int and 0 < given["digits"] <= MAX_DIGITS, "bad digits")
    _expect(type(given.get("center", True)) is bool, "center must be true or false")
    _expect(given.get("scores") in (None, "plain", "whitened"), "scores is of no known kind")
    for key, length, plain in (("scale", p, bool), ("weights", n, type(None))):
        if key in given and not isinstance(given[key], plain):
            options[key] = _numbers(given[key], length)
    keep = given.get("keep")
    is_share = type(keep) is not int and keep not in (None, "kaiser", "broken-stick")
    for key in ["ddof"] * ("ddof" in given) + ["keep"] * is_share:
        (options[key],) = _numbers([given[key]], 1)
    _expect(not is_share or 0 < options["keep"] <= 1, "a share must be above 0 and at most 1")
    return options


def _hint(witness: dict[str, Any], p: int) -> Hint:
    (one, common), *_ = _integers([[witness["one"], witness["common"]]])
    centres, *vectors = _integers([witness["centres"], *witness["vectors"]], p)
    polynomials = _integers(witness["polynomials"])
    null = [_integers(rows, p) for rows in witness["null_vectors"]]
    _expect(len(vectors) == p and len(polynomials) == len(null) <= 2 * p, "the witness is uneven")
    _expect(all(0 < len(own) <= p for own in polynomials + null), "a polynomial is too long")
    _check_effort([one, *centres, *chain(*vectors)], p**3)
    # Step k of Horner's rule multiplies numbers k times as long as the first.
    steps = p * sum(len(own) ** 2 * len(rows) for own, rows in zip(polynomials, null, strict=True))
    _check_effort([one, common, *chain(*polynomials)], steps + p * p)
    _check_effort([1, *chain(*chain(*null))], steps * p)
    return Hint(one, centres, vectors, common, polynomials, null)


def fingerprint(certificate: dict[str, Any]) -> str:
    """Shows a change to the problem that is too small to move a digit. No proof rests on it."""
    problem = json.dumps([certificate["data"], certificate["options"]], sort_keys=True)
    return sha256(problem.encode()).hexdigest()


def read(certificate: Any) -> tuple[Callable[[], Numbers], dict[str, str]]:
    """The computation that it asks for, and each part of its claim as JSON."""
    try:
        _expect(certificate["format_version"] == 1, "its format_version is not 1")
        data, claim = certificate["data"], dict(certificate["result"])
        (n, p), solve = (len(data), len(data[0])), SOLVERS[certificate["options"]["problem"]]
        _expect(n * p <= MAX_CELLS and 0 < p <= MAX_COLUMNS, f"{n:,} x {p:,} is beyond the limits")
        _expect(n == p or solve not in (eigh, pca_from_covariance), "the matrix is not square")
        X, hint = Dense.of(_numbers(row, p) for row in data), _hint(certificate["witness"], p)
        call = signature(solve).bind(X, lambda _: hint, **_options(certificate["options"], n, p))
        given = [own if isinstance(own, list) else [own] for own in call.arguments.values()]
        exact = [x for x in chain(X.entries, *given) if isinstance(x, Fraction)]
        _check_effort(exact, n * p * p)
        claimed = {key: json.dumps(claim[key], sort_keys=True) for key in claim.keys() - WORDS}
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        reason = f"{error} is missing" if isinstance(error, KeyError) else error
        raise Malformed(f"not a usable certificate: {reason}") from None
    return partial(solve, *call.args, **call.kwargs), claimed


def recheck(certificate: Any) -> Numbers:
    """Recompute a certificate's result, and return it. Raises `Rejected` unless all is proved."""
    compute, claimed = read(certificate)
    numbers: Numbers = {"format_version": 1} | compute()
    for key in [*numbers, *claimed]:
        proved = key in numbers and json.dumps(numbers[key], sort_keys=True)
        require(claimed.get(key) == proved, f"the claim under {key!r} is not what the data give")
    stated = certificate["witness"].get("sha256")
    require(stated in (None, fingerprint(certificate)), "the data or options have been changed")
    return numbers
