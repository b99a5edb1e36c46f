"""The loop that the bundled Python adapters share: a request in, a reply out."""

import json
import sys
from collections.abc import Callable
from typing import Any

Request = dict[str, Any]
Reply = dict[str, Any]


def serve(analyse: Callable[[Request], Reply], version: str) -> None:
    if "version" in sys.argv:
        print(version)
    for line in sys.stdin:
        request = json.loads(line)
        try:
            reply = analyse(request)
        except Exception as error:  # each library refuses with its own kind of error
            reply = {"error": str(error) or type(error).__name__}
        text = json.dumps({"id": request["id"], **reply}, default=lambda array: array.tolist())
        print(text, flush=True)


def eigh_reply(values: Any, columns: Any) -> Reply:
    """From LAPACK's layout, which is ascending and has the vectors in columns."""
    return {"eigenvalues": values.tolist()[::-1], "eigenvectors": columns.T.tolist()[::-1]}


def svd_reply(u: Any, singular_values: Any, vt: Any) -> Reply:
    return {"u": u, "singular_values": singular_values, "vt": vt}
