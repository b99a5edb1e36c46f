"""scikit-learn's estimator interface, on certified results."""

from fractions import Fraction
from numbers import Integral, Real
from typing import Any

from refpca.analysis.pca import pca
from refpca.analysis.result import PCAResult
from refpca.analysis.retention import Keep
from refpca.data.table import Data
from refpca.engine.bounds.rounding import round_exact
from refpca.errors import InputError
from refpca.extras import require

require("sklearn", "sklearn")

import numpy as np  # noqa: E402
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin  # noqa: E402
from sklearn.utils.validation import check_array, check_is_fitted, validate_data  # noqa: E402


def _as_given(X: Any, validated: Any) -> Data:
    """scikit-learn's checks hand back float64, which would round long integers and drop a mask."""
    if hasattr(X, "columns") or isinstance(X, list | tuple | np.ndarray):
        return X if getattr(X, "ndim", 2) == 2 else validated
    return validated


def _floats(numbers: Any) -> Any:
    return np.array(numbers, dtype=float)


class PCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """PCA whose float64 attributes are roundings of proved digits, which `result_` holds.

    n_components: a count, a share of the variance between 0 and 1, or any `keep` of `refpca.pca`.

    >>> PCA(n_components=1).fit([[2, 0], [-2, 0], [0, 1], [0, -1]]).components_.tolist()
    [[1.0, 0.0]]
    """

    def __init__(
        self,
        n_components: int | float | str | None = None,
        *,
        whiten: bool = False,
        scale: bool = False,
        digits: int = 20,
    ) -> None:
        self.n_components = n_components
        self.whiten = whiten
        self.scale = scale
        self.digits = digits

    def _keep(self) -> Keep:
        wanted: Any = self.n_components
        is_share = isinstance(wanted, Real) and not isinstance(wanted, Integral)
        # The share as it was written, so that 0.8 is four fifths and not the double above it.
        keep: Keep = f"{float(wanted):.15f}e2%" if is_share else wanted
        return keep

    def fit(self, X: Any, y: Any = None) -> "PCA":
        given, X = X, validate_data(self, X, accept_sparse="csr", ensure_min_samples=2)
        result = pca(_as_given(given, X), self.digits, scale=self.scale, keep=self._keep())
        if self.whiten:
            result.transform(X[:1], whiten=True)  # refuses a null component now, not later
        return self._adopt(result)

    def _adopt(self, result: PCAResult, names: list[str] | None = None) -> "PCA":
        self.result_, self.n_samples_ = result, result.n_observations or 0
        self.n_features_in_ = len(result.variables)
        if names:
            self.feature_names_in_ = np.array(names, dtype=object)
        self.n_components_ = self._n_features_out = result.n_components
        self.components_ = result.to_numpy("components").reshape(-1, self.n_features_in_)
        self.explained_variance_ = result.to_numpy("eigenvalues")
        self.singular_values_ = result.to_numpy("singular_values")
        shares = result.text.explained_variance_ratio or [np.nan] * result.n_components
        self.explained_variance_ratio_ = _floats(shares)
        self.mean_ = result.to_numpy("mean")
        self.scale_ = result.to_numpy("scale") if self.scale else None
        left_out = min(self.n_samples_, self.n_features_in_) - result.n_components
        lost = Fraction(result.decimals.relative_error or 0) ** 2 * result.total_variance
        noise = lost / left_out if lost else Fraction(0)
        self.noise_variance_ = float(round_exact(noise, self.digits).decimal())
        return self

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        rows = _as_given(X, validate_data(self, X, accept_sparse="csr", reset=False))
        return _floats(self.result_.text.transform(rows, self.whiten))

    def inverse_transform(self, X: Any) -> Any:
        check_is_fitted(self)
        scores = _as_given(X, check_array(X, ensure_min_features=0))
        return _floats(self.result_.text.inverse_transform(scores, self.whiten))

    def _spectrum(self) -> Any:
        """The model's variances: the kept ones, then the noise in every other direction."""
        check_is_fitted(self)
        noise = [self.noise_variance_] * (self.n_features_in_ - self.n_components_)
        return np.r_[self.explained_variance_, noise]

    def _positive_spectrum(self, subject: str) -> Any:
        if not (variances := self._spectrum()).all():
            raise InputError(
                f"{subject} is undefined, as the model has no variance in some direction; keep "
                f"fewer than {self.result_.rank} components"
            )
        return variances

    def _matrix_with(self, spectrum: Any, power: int) -> Any:
        axes, count = self.components_, self.n_components_
        matrix = axes.T * spectrum[:count] @ axes
        if count < len(spectrum):
            matrix += spectrum[-1] * (np.eye(len(spectrum)) - axes.T @ axes)
        if self.scale_ is not None:
            matrix *= np.outer(self.scale_**power, self.scale_**power)
        return matrix

    def get_covariance(self) -> Any:
        """The covariance of probabilistic PCA, in the data's units. It is formed in float64."""
        return self._matrix_with(self._spectrum(), 1)

    def get_precision(self) -> Any:
        """The inverse of `get_covariance()`, from the reciprocals of its eigenvalues."""
        return self._matrix_with(1 / self._positive_spectrum("the precision"), -1)

    def score_samples(self, X: Any) -> Any:
        """Each row's log-density under the normal distribution with that covariance."""
        spectrum = self._positive_spectrum("the likelihood")
        rows = _as_given(X, validate_data(self, X, accept_sparse="csr", reset=False))
        distances = _floats(self.result_.text.t2(rows))
        if self.n_components_ < self.n_features_in_:
            distances += _floats(self.result_.text.q(rows)) / self.noise_variance_
        units = 0 if self.scale_ is None else np.log(self.scale_).sum()
        return -(distances + np.log(2 * np.pi * spectrum).sum()) / 2 - units

    def score(self, X: Any, y: Any = None) -> float:
        """The mean of `score_samples`."""
        return float(self.score_samples(X).mean())

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
