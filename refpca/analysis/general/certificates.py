"""Certificates of rational problems that are complex or have a second matrix."""

from fractions import Fraction
from typing import Any

from refpca.analysis.certificates import Certificate, certificate_of, check_size, given_scales
from refpca.analysis.general.eigh import GeneralEighResult
from refpca.analysis.general.matrices import conjugated
from refpca.analysis.general.pairs import has_exact_form
from refpca.analysis.general.pca import GeneralPCA
from refpca.analysis.general.results import GeneralResult, refuse_certificate
from refpca.analysis.general.svd import GeneralSVDResult
from refpca.data.table import Table
from refpca.engine.bounds.derived import Reduced
from refpca.engine.bounds.enclosure import Enclosure
from refpca.engine.bounds.matrices import Pencil, SymmetricMatrix
from refpca.engine.search.cholesky import inverse_cholesky
from refpca.errors import InputError
from refpca.reference.extensions.complex import MAX_GENERAL_COLUMNS
from refpca.reference.extensions.generalised import is_within_limits


def _fractions(exact: Enclosure) -> list[list[Fraction]]:
    return [[x * exact.unit for x in row] for row in exact.rows]


def _given_rows(matrix: SymmetricMatrix) -> list[list[Fraction]]:
    """The user's matrix, from its real form."""
    assert isinstance(matrix, Pencil)
    rows = Enclosure(matrix.core[:: matrix.copies], 0, matrix.weights[0])
    return _fractions(conjugated(rows, matrix.copies))


def _check(result: GeneralResult) -> None:
    system = result._pairs.system
    if not has_exact_form(system.matrix):
        refuse_certificate()
    check_size(1, system.size, result.digits)
    if system.size > MAX_GENERAL_COLUMNS:
        raise InputError(
            f"this kind of certificate is limited to {MAX_GENERAL_COLUMNS} columns, a complex one "
            "counting twice; certify a part of the problem"
        )


def of_eigh(result: GeneralEighResult) -> Certificate:
    """It covers all the eigenpairs, kept or not, in descending order."""
    _check(result)
    pairs, matrix = result._pairs, result._pairs.system.matrix
    a, *b = (matrix.a, matrix.b) if isinstance(matrix, Reduced) else (matrix,)
    if result._smallest or pairs.count < pairs.size:
        assert isinstance(a, Pencil)
        a = a.negated() if result._smallest else a
        whole = Reduced(a, b[0], inverse_cholesky) if b else a
        result = GeneralEighResult(whole, pairs.precision, pairs.size, False)
    given = [_given_rows(own) for own in (a, *b)]
    if b and not is_within_limits(matrix.size, Table.from_cells(given[1]).enclosure().length):
        raise InputError("the entries of b are too long to certify; give shorter ones")
    problem = "complex_" * (pairs.step > 1) + "eigh" + "_with_b" * bool(b)
    return certificate_of(result, problem, [row for rows in given for row in rows], {})


def of_svd(result: GeneralSVDResult) -> Certificate:
    _check(result)
    check_size(result._entries.height, result._pairs.system.size, result.digits)
    return certificate_of(result, "complex_svd", _fractions(result._entries.enclose(0)), {})


def of_pca(fit: GeneralPCA) -> Certificate:
    _check(fit)
    rows, rule, scale = fit._fitted, fit._rule, fit._scaled.scale
    options: dict[str, Any] = {"scale": scale, "keep": rule.share or rule.name or rule.count}
    if not isinstance(scale, bool):
        options["scale"] = [own for root in given_scales(scale) for own in (root, root)]
    data = _fractions(fit._scaled.entries.enclose(0))
    check_size(len(data), len(data[0]), fit.digits)
    if rows is None or fit.divisor is None:
        given = _fractions(conjugated(fit._scaled.covariance(0), 2))[::2]
        return certificate_of(fit, "complex_covariance", given, options)
    weights = [mass * rows.unit * fit.divisor for mass in rows.masses]
    options |= {"center": rows.center, "weights": weights, "ddof": sum(weights) - fit.divisor}
    return certificate_of(fit, "complex_pca", data, options)
