"""Audits the claims in benchmarks/claims/, each alone and with the default time limit."""

import re
import time
from collections import Counter
from pathlib import Path

from refpca.proofs import audit


def main() -> None:
    for path in sorted((Path(__file__).parent / "claims").iterdir()):
        parts = re.split(r"^## (\S+) (true|false)\n", path.read_text(), flags=re.M)[1:]
        tally, slowest = Counter[str](), 0.0
        for name, truth, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            start, result = time.perf_counter(), audit(text)
            verdict = (
                "undecided"
                if result.verdicts == ["proved"] and not result.is_settled
                else result.verdicts[0]
            )
            outcome = {"proved": "true", "refuted": "false"}.get(verdict)
            tally["undecided" if outcome is None else "right" if outcome == truth else "WRONG"] += 1
            if outcome == truth:
                slowest = max(slowest, time.perf_counter() - start)
            else:
                print(f"  {name}: {verdict}")
        print(f"{path.name}: {dict(tally)}; the slowest verdict took {slowest:.1f} s")


if __name__ == "__main__":
    main()
