"""Writes certificates. Untrusted: the reference accepts each one before it is handed out."""

import json
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from math import isqrt
from typing import Any

from refpca import reference
from refpca.analysis.base import Result
from refpca.analysis.eigh import EighResult
from refpca.analysis.result import PCAResult
from refpca.analysis.svd import SVDResult
from refpca.data.table import Data, Table, TableSource, whole_table
from refpca.engine.bounds.certify import Polynomial, value_at
from refpca.engine.bounds.interval import magnitude, power_of_two
from refpca.engine.bounds.matrices import Pencil
from refpca.engine.bounds.rounded import decimal_context
from refpca.engine.bounds.rounding import settle, undecided
from refpca.engine.eigensystem import Eigensystem
from refpca.engine.solver import null_vectors_of
from refpca.errors import InputError, RefpcaError
from refpca.formulas import Dense, exact_text
from refpca.reference import certificate as limits
from refpca.reference import spectrum
from refpca.textbook.hints import as_hint

Certificate = dict[str, Any]
_GUARD_BITS = 100  # the zone around a midpoint is 64 bits deep, and the bounds grow with the size
_SPARE_AXES = 6  # a witness is as fine as a tie would need that had so many more


class _EngineHints:
    """Hints from the engine's search, with the equalities that the result was seen to need."""

    def __init__(self, result: Result) -> None:
        self.pairs, self.bits = result._pairs, result._pairs.precision.bits + _GUARD_BITS
        self.hint: spectrum.Hint | None = None

    def __call__(self, pencil: spectrum.Pencil) -> spectrum.Hint:
        size, max_bits = len(pencil.divisors), self.pairs.precision.max_bits
        matrix = Pencil(pencil.core, [Fraction(1, divisor) for divisor in pencil.divisors])
        system = Eigensystem(matrix, self.bits, max_bits)
        ties = [system.equal_range(k) for k in range(size)]
        # Each further axis of a tie multiplies the reference's bound by 16 p.
        kept = range(self.pairs.count * self.pairs.system.matrix.copies)
        deepest = max((k - ties[k].start for k in kept), default=0)
        bits = self.bits + (deepest + _SPARE_AXES) * (16 * size).bit_length()
        rough = [system.value(k, self.bits).low for k in range(size)]
        steps = [*rough, *(a - b for a, b in pairwise(rough))]
        largest = magnitude(max(map(abs, rough)))
        bits += largest - min((magnitude(step) for step in steps if step), default=largest)
        vectors = settle(lambda b: system.vectors(size, b), bits, max_bits, "the witness")
        intervals = [system.value(k, bits) for k in range(size)]
        unit = power_of_two(min(0, largest) - bits)
        values = [interval.low // unit * unit for interval in intervals]
        roots = []
        # A sum on its threshold is found by taking the polynomials in order, longest first.
        known = dict.fromkeys([*self.pairs.system.polynomials(), *system.polynomials()])
        for polynomial in sorted(known, key=len, reverse=True):
            held = [
                k for k, own in enumerate(intervals) if _has_root(polynomial, own.low, own.high)
            ]
            if null_vectors := held and null_vectors_of(matrix, polynomial, len(held)):
                roots.append((polynomial, null_vectors))
                if len(polynomial) == 1:  # a rational root, which the hint gives exactly
                    values = [-polynomial[0] if k in held else x for k, x in enumerate(values)]
        grid = vectors.in_units(power_of_two(-bits))
        axes = [[x * grid.unit for x in row] for row in grid.rows]
        self.hint = as_hint(pencil, unit, [values[tie.start] for tie in ties], axes, roots)
        return self.hint


def _has_root(polynomial: Polynomial, low: Fraction, high: Fraction) -> bool:
    return value_at(polynomial, low) * value_at(polynomial, high) <= 0


def _spelled(value: Any) -> Any:
    """Each number as a string: a decimal where one is exact, and otherwise a fraction."""
    if isinstance(value, list | tuple):
        return list(map(_spelled, value))
    if not isinstance(value, Fraction):
        return exact_text(value)
    places = value.denominator.bit_length()
    whole, rest = divmod(value.numerator * 10**places, value.denominator)
    if rest:
        return exact_text(value)
    context = decimal_context()
    return format(context.normalize(context.scaleb(Decimal(whole), -places)), "f")


def certificate_of(
    result: Result,
    problem: str,
    rows: Sequence[Sequence[Fraction]],
    options: dict[str, Any],
    **more: Any,
) -> Certificate:
    X, digits = Dense.of(rows), result.digits
    claim = json.loads(json.dumps({**result.to_dict(), **more}))
    hints, max_bits = _EngineHints(result), result._pairs.precision.max_bits
    while True:
        try:
            numbers = limits.SOLVERS[problem](X, hints, digits, **options)
            break
        except reference.Rejected as reason:
            if hints.bits > max_bits:
                raise undecided(f"the certificate ({reason})", hints.bits) from None
            hints.bits *= 2
    if differing := [key for key, value in numbers.items() if claim[key] != value]:
        raise RefpcaError(
            f"these rows do not give this result's {differing[0]}; give the rows and weights "
            "that were fitted, and if they are those, report a bug"
        )
    assert hints.hint is not None
    written = {
        key: _spelled(value) if isinstance(value, Fraction | list) else value
        for key, value in options.items()
    }
    certificate = {
        "format_version": 1,
        "data": _spelled(rows),
        "options": {"problem": problem, "digits": digits, **written},
        "result": claim,
        "witness": {key: _spelled(value) for key, value in hints.hint._asdict().items()},
    }
    certificate["witness"]["sha256"] = limits.fingerprint(certificate)
    try:
        limits.read(certificate)
    except limits.Malformed:
        raise InputError(
            "this certificate would be too long to recheck; ask for fewer digits or columns"
        ) from None
    return certificate


def given_scales(squares: Iterable[Fraction]) -> list[Fraction]:
    """The user's scales are rational, and a fit keeps their squares."""
    return [Fraction(isqrt(own.numerator), isqrt(own.denominator)) for own in squares]


def check_size(height: int, width: int, digits: int) -> None:
    is_large = height * width > limits.MAX_CELLS or width > limits.MAX_COLUMNS
    if is_large or digits > limits.MAX_DIGITS:
        raise InputError(
            f"a certificate is limited to {limits.MAX_COLUMNS} columns, {limits.MAX_CELLS:,} cells "
            f"and {limits.MAX_DIGITS:,} digits; certify a part of the problem"
        )


def _entries(result: Result, unscaled_by: Fraction = Fraction(1)) -> list[list[Fraction]]:
    matrix = result._pairs.system.matrix
    assert isinstance(matrix, Pencil)
    check_size(matrix.size, matrix.size, result.digits)
    unit = matrix.weights[0] * unscaled_by
    return [[entry * unit for entry in row] for row in matrix.core]


def of_eigh(result: EighResult) -> Certificate:
    return certificate_of(result, "eigh", _entries(result), {})


def of_svd(result: SVDResult, rows: Data) -> Certificate:
    table = result._table if rows is None else whole_table(rows)
    if table is None:
        raise InputError("this result does not hold its matrix; call certificate(matrix)")
    check_size(table.height, table.width, result.digits)
    return certificate_of(result, "svd", table.fractions(), {})


def _fitted_rows(
    fit: PCAResult, rows: Data, weights: Iterable[Any] | None
) -> tuple[Table, Table | None]:
    rows = fit._rows.source if rows is None and fit._rows else rows
    if isinstance(rows, TableSource):
        return rows.rows_and_weights()
    if rows is not None:
        masses = None if weights is None else Table.from_cells([list(weights)])
        return fit._whole_table(rows), masses
    if not (fit._rows and fit._rows.parts):
        raise InputError("this fit does not hold its rows; call certificate(rows, weights)")
    tables, parts = zip(*fit._rows.parts, strict=True)
    return Table.stack(tables), parts[0] and Table.stack(parts)


def of_pca(
    fit: PCAResult, rows: Data, weights: Iterable[Any] | None, scores: str | None
) -> Certificate:
    covariance, rule = fit._covariance, fit._rule
    if not covariance.whitens:
        raise InputError("pair weights have no certificate; leave them out")
    squares = covariance.squared_scales
    options: dict[str, Any] = {"scale": squares is not None}
    if squares is not None and list(squares) != list(covariance.variances):
        options["scale"] = given_scales(squares)
    options["keep"] = rule.share or rule.name or rule.count
    if covariance.mean is None or covariance.divisor is None:
        if scores or rows is not None:
            raise InputError("a covariance matrix has no rows or scores; call certificate()")
        entries = _entries(fit, squares[0] if squares else Fraction(1))
        return certificate_of(fit, "pca_from_covariance", entries, options)
    check_size(fit.n_observations or 0, len(fit.variables), fit.digits)
    table, masses = _fitted_rows(fit, rows, weights)
    has_shape = (table.height, table.width) == (fit.n_observations, len(fit.variables))
    if not has_shape or (masses and masses.height != table.height):
        raise InputError(f"give the {fit.n_observations} rows that were fitted, with any weights")
    given = masses and [row[0] for row in masses.fractions()]
    ddof = (sum(given) if given else table.height) - covariance.divisor
    # With a mean of 0, centring or not is the same problem.
    totals = (sum(column) for column in table.columns)
    center = any(covariance.mean) or not (given or any(totals))
    options |= {"center": center, "ddof": ddof, "weights": given, "scores": scores}
    more: dict[str, Any] = {}
    if scores:
        whiten = scores == "whitened"
        more = {"whitened": whiten, "scores": fit.text.transform(table, whiten)}
    return certificate_of(fit, "pca", table.fractions(), options, **more)
