"""Times the writing and the recheck of certificates at 50 digits, beside the fit itself."""

import json
from functools import partial
from pathlib import Path
from typing import Any

from common import correlated_rows, print_header, print_row, seconds

import refpca


def main() -> None:
    iris = refpca.read(Path(__file__).parent.parent / "examples" / "iris.csv")
    tables: list[tuple[str, Any, dict[str, Any]]] = [
        ("iris", iris, {}),
        ("200 x 30", correlated_rows(200, 30), {}),
        ("400 x 100", correlated_rows(400, 100), {}),
        ("400 x 100, scaled", correlated_rows(400, 100), {"scale": True}),
        ("20 x 100", correlated_rows(20, 100), {}),
    ]
    print_header(["table", "fit, s", "certificate, s", "recheck, s", "recheck / fit", "MB"])
    for name, rows, options in tables:
        fitting = partial(refpca.pca, rows, 50, **options)
        certificate = fitting().certificate()
        rechecking = partial(refpca.recheck, certificate)
        times = seconds(fitting), seconds(fitting().certificate), seconds(rechecking)
        size = len(json.dumps(certificate)) / 1e6
        print_row(
            [name, *(f"{t:.3g}" for t in times), f"{times[2] / times[0]:.0f}x", f"{size:.2g}"]
        )


if __name__ == "__main__":
    main()
