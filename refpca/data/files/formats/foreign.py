"""Formats that refpca does not read, and would misread as delimited text."""

import re
from collections.abc import Sequence

from refpca.errors import InputError

_SUFFIXES = {
    "ARFF": ".arff",
    "EIGENSTRAT": ".geno .eigenstratgeno",
    "Feather": ".feather .arrow .ipc",
    "GCT": ".gct",
    "HDF5": ".h5 .hdf5 .h5ad .loom",
    "LIBSVM": ".libsvm .svm .svmlight",
    "NetCDF": ".nc",
    "pickle": ".pkl .pickle .joblib .pt",
    "PLINK": ".ped .tped .bed .bim .fam .pgen",
    "R data": ".rds .rda .rdata",
    "SAS": ".sas7bdat .xpt",
    "SPSS": ".sav",
    "SQLite": ".db .sqlite",
    "Stata": ".dta",
    "tar": ".tar .tgz",
    "VCF": ".vcf .bcf",
}
_OPENINGS = {
    "ARFF": r"(?im)^@(?:relation|attribute)\s",
    "EIGENSTRAT": r"\A([0129]{6,})\n(?:[0129]{6,}\n)*0[0129]{5,}\n(?:[0129]{6,}\n?)*\Z",
    "GCT": r"\A#1\.[23]\s",
    "HTML or XML": r"(?i)\A\s*<(?:\?xml|!doctype|html|table)",
    "LIBSVM": r"\A(?:[-+.0-9]+(?: [0-9]+:[-+.0-9eE]+){2,} *\n){2}",
    "VCF": r"\A##fileformat=VCF",
}


def _refusal(name: str) -> InputError:
    return InputError(f"is in the {name} format, which refpca does not read; export it as CSV")


def check_suffix(suffix: str) -> None:
    for name, suffixes in _SUFFIXES.items():
        if suffix in suffixes.split():
            raise _refusal(name)


def check_opening(lines: Sequence[str]) -> None:
    text = "".join(lines)
    for name, pattern in _OPENINGS.items():
        if re.search(pattern, text):
            raise _refusal(name)
