"""The thin SVD of an irrational or complex matrix."""

from fractions import Fraction
from typing import Any

from refpca.analysis.base import matrix, vector
from refpca.analysis.covariance import variable_names
from refpca.analysis.eigenpairs import RoundedGrid, RoundedVector
from refpca.analysis.general.matrices import Scaled, WeightedRows, conjugated
from refpca.analysis.general.pairs import PartialPairs
from refpca.analysis.general.results import GeneralResult
from refpca.analysis.options import Precision
from refpca.analysis.stored import StoredRounding
from refpca.analysis.svd import SVDResult, completed
from refpca.data.entries import Entries
from refpca.engine.bounds.derived import real_form
from refpca.engine.bounds.enclosure import Enclosure
from refpca.engine.bounds.interval import power_of_two
from refpca.engine.bounds.rounded import Flipped
from refpca.errors import InputError


class GeneralSVDResult(GeneralResult, SVDResult):
    """For a complex matrix, `vt` is the conjugate transpose of V."""

    _pairs: PartialPairs

    def __init__(self, entries: Entries, precision: Precision) -> None:
        height, width, self._entries = entries.height, entries.width, entries
        if entries.is_uncertain:
            raise InputError("svd takes no intervals; pca(rows, center=False) encloses the values")
        rows = WeightedRows(entries, [1] * height, Fraction(1), False)
        gram = Scaled(rows, entries, False, variable_names(None, width)).matrix
        pairs = PartialPairs(gram, precision)
        pairs.keep(min(height, width))
        self._start(pairs, f"SVD of a {height} x {width} matrix", pairs.open_notices())
        self._with_rounding(StoredRounding.of_cells(entries, Fraction(height)), "the rank")

    def certificate(self, *arguments: Any, **options: Any) -> dict[str, Any]:
        from refpca.analysis.general.certificates import of_svd

        return of_svd(self)

    @vector
    def singular_values(self) -> RoundedVector:
        """Descending, correctly rounded."""
        return tuple(map(self._pairs.root, range(self._pairs.count)))

    @matrix
    def u(self) -> RoundedGrid:
        """n x min(n, p), with orthonormal columns."""
        pairs, entries, step = self._pairs, self._entries, self._entries.step
        images = [k for k in pairs.known if pairs.eigenvalues[k].lower > 0]
        places = [step * pairs.known.index(k) + part for k in images for part in range(step)]
        is_whole = len(images) == pairs.rank and len(pairs.known) == pairs.count

        def enclose(bits: int) -> Enclosure:
            left = Enclosure([[0] * (step * entries.height)], 0, power_of_two(-bits))
            if images:
                right = pairs.axes(bits).take(places)
                right = right.scale_rows(pairs.inverse_roots(images, bits), bits)
                columns = real_form(entries.enclose(bits), step).T
                left = (right.as_factor(bits) @ columns).in_units(left.unit)
            if is_whole:
                left = completed(left, step * len(images), step * pairs.count, bits, step)
            return conjugated(left, step)

        known = pairs.known if is_whole else images
        rows = pairs.rounded_rows("the left singular vectors", enclose, entries.height, known)
        return Flipped(rows, entries.height)
