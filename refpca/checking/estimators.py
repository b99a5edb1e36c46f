"""Reads a reply from an object with scikit-learn's interface. Nothing is repaired on the way."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from refpca.extras import require

ATTRIBUTES = {
    "explained_variance_": "eigenvalues",
    "components_": "components",
    "singular_values_": "singular_values",
    "explained_variance_ratio_": "explained_variance_ratio",
    "mean_": "mean",
}
MOST_ROWS_SCORED = 1000


def is_fitted(model: Any) -> bool:
    return hasattr(model, "components_") or hasattr(model, "explained_variance_")


def tables_of(request: Mapping[str, Any]) -> tuple[Any, Any]:
    """The rows to fit, and the new rows if there are any."""
    array, dtype = require("numpy", "fast").array, request["dtype"]
    new_rows = array(request["new_rows"], dtype) if "new_rows" in request else None
    return array(request["data"], dtype, order=request.get("order", "C")), new_rows


def configured(estimator: Any, k: int, whiten: bool) -> Any:
    model = deepcopy(estimator)
    settings = {"n_components": k, **({"whiten": whiten} if hasattr(model, "whiten") else {})}
    if hasattr(model, "set_params"):
        model.set_params(**settings)
    else:
        vars(model).update(settings)
    return model


def reply_of(model: Any, X: Any, new_rows: Any = None) -> dict[str, Any]:
    """All that a fitted model offers. It gets copies, as it may be set to overwrite its input."""
    found = {key: getattr(model, name, None) for name, key in ATTRIBUTES.items()}
    reply = {key: value for key, value in found.items() if value is not None}
    if X is not None and hasattr(model, "transform"):
        reply["scores"] = model.transform(deepcopy(X))
    if new_rows is not None:
        reply["new_scores"] = model.transform(deepcopy(new_rows))
        if hasattr(model, "inverse_transform"):
            reply["new_reconstructed"] = model.inverse_transform(deepcopy(reply["new_scores"]))
    return reply


def fitted_reply(model: Any, X: Any, new_rows: Any = None) -> dict[str, Any]:
    """Fit the model, and give its reply as lists."""
    is_scored = X.shape[0] <= MOST_ROWS_SCORED
    if is_scored and hasattr(model, "fit_transform"):
        scores = model.fit_transform(deepcopy(X))
        reply = reply_of(model, X, new_rows)
        reply |= {"scores": scores, "transformed": reply["scores"]}
    else:
        model.fit(deepcopy(X))
        reply = reply_of(
            model, X if is_scored or getattr(model, "whiten", False) else None, new_rows
        )
    return {key: require("numpy", "fast").asarray(value).tolist() for key, value in reply.items()}
