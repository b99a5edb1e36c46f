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
# What a program shows on the screen is cut short, rescaled or wrapped.
_DISPLAYS = {
    r"(?m)^ *(?:1\.0+e[+-][0-9]+ \*|Columns [0-9]+ (?:through|and) [0-9]+:?) *$": (
        "is a matrix as MATLAB displays it, with a common factor or in blocks of columns; "
        "save it with writematrix or save"
    ),
    r"\A\s*(?:(?:array|tensor|matrix)\(\[\[|\[\[[-+.0-9e ]+\]?\n)": (
        "is an array as Python prints it; save it with numpy.savetxt or numpy.save"
    ),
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
    for pattern, problem in _DISPLAYS.items():
        if re.search(pattern, text):
            raise InputError(problem)
