"""The engine's crossovers and guard sizes.

Each chooses among exact methods, or how much precision to try first, so none can change a digit.
`benchmarks/solvers.py` is the measure for each, unless a row of `benchmarks/workloads.py` is named.
"""

# Which back end multiplies.

PACK_FROM_SIDE = 10
"""Below this many rows or columns, packing a row into one integer costs more than it saves."""
PACK_UP_TO_BITS = 330
"""Beyond this, the empty half of each slot outweighs the calls saved."""
PAIR_UP_TO_RATIO = 1.5
"""Pairing adds entries of the two factors, so it pays only if they are about equally long."""
ACCELERATE_FROM_SIDE, ACCELERATE_FROM_WORK = 5, 1 << 22
"""A single product needs this many bit operations to repay converting its factors."""
LIMBS_FROM_SIZE, LIMBS_UP_TO_BITS = 16, 8000
LIMBS_UP_TO_BITS_PER_ENTRY = 2.5
"""NumPy is called for each digit, so the longer the entries, the more of them it needs."""
LIMBS_UP_TO_ALL_BITS = 1 << 31
"""A digit takes four times its own room, so this caps memory (workloads: p = 500)."""
LIMBS_UP_TO_AREA, LIMBS_UP_TO_INNER = 400 * 400, 1 << 16
"""Of a single product: the two lengths multiplied, and the terms in each sum."""
FLINT_MATRICES_FROM_BITS, FLINT_SCALARS_FROM_BITS = 500, 1200
CELLS_AT_ONCE = 100_000
"""A tall factor is converted in slabs of this size (workloads: scores)."""
PLANES_AT_ONCE = 24
"""Keeps the band matrix of a row scaling small."""

# The guess.

NUMPY_GUESS_FROM_SIZE = 12
FLINT_NULL_SPACE_FROM_SIZE, FLINT_NULL_SPACE_UP_TO_BITS = 16, 2000
"""On longer entries, lifting wins, as it stops once a short solution shows (workloads: rank)."""
SURPRISE_BITS = 24
"""How much closer than chance a number must be to a fraction to be taken for it."""

# Newton's steps.

FLOAT_GAIN = 45
"""What binary64 products leave, after the cancellation of close gaps."""
FLOAT_DEPTH = 60
"""The finest gap, in bits below the norm, that a step in binary64 can resolve."""
FLOAT_STEP_BITS_PER_ROW, FLOAT_STEP_BITS = 16, 256
"""Each such step also passes over all the digits so far, so they suit only modest precision."""
FLOAT_LENGTH, FLOAT_RANGE = 80, 900
"""The longest multiples that a correction applies in binary64, and the longest that it can hold."""
GRADED_FROM_BITS, GRADED_UP_TO_BITS = 12, 290
"""How far the columns' scales must differ to repay Jacobi's guess, and how far binary64's exponents
reach in the steps after it (workloads: columns)."""
USUAL_GAIN = 55
"""With its guard bits, two of CPython's 30-bit digits."""
FLINT_GAIN = 400
"""Below this, FLINT's time goes on its calls and not on the digits."""
LEAST_GAIN, LEAST_ACCURACY, MOST_STALLS = 8, 24, 3
"""Short of these, solving afresh is the better way on."""
GROUP_GAIN, GROUP_DEPTH = 20, 130
"""Gaining 20 bits a step keeps a group's own problem within binary64. That pays for gaps down to
2^-130 of the norm, which takes in what the rounding of doubles adds to a table of low rank; past
that, groups are kept larger (workloads: graded)."""
USUAL_GAP_DEPTH = 24
"""The first goal allows for gaps this many bits below the norm."""
SLACK_BITS = 3
"""A shortfall that is not worth another step."""
SPARE_BITS = 5
"""Kept in each correction beyond the bits that it gains."""
NOISE_BITS = 8
"""A gap within this many bits of the residuals may be a tie."""
IDLE_SHARE, IDLE_MARGIN_BITS = 3, 20
"""If only a third of the rows is wanted, and their gaps are this clear, the rest are left as they
are (workloads: keep)."""
FOCUS_SPARE_BITS = 48
"""A finer matrix costs those few rows little, and spares a restart."""
FOCUS_GUARD_BITS = 24
"""Added to the first enclosure, so that it serves that finer matrix too."""
IGNORED_GUARD_BITS = 8
"""Kept in the matrix beyond the accuracy of the rest."""

# Guard bits.

ENCLOSURE_GUARD_BITS = 96
"""One enclosure of the matrix this much finer than the answer serves all the later ones."""
CLAIM_MARGIN_BITS = 12
"""How far the residuals may fall short of what the search claims."""
VECTOR_GUARD_BITS, FACTOR_GUARD_BITS = 16, 8
GRAM_GUARD_BITS = 24
"""What mapping the vectors of a wide table back usually costs (workloads: 64 x 6,830)."""
ENTRIES_WITHIN_MARGIN_BITS = 14
"""With more than 2^14 entries to round, one comes nearer a midpoint than the usual margin."""
ROUNDING_MARGIN_BITS = 20
"""Beyond the digits asked for. It makes a second attempt rare."""
RETRY_MARGIN_BITS, LEAST_RETRY_BITS = 32, 64

# Where to give up, for entries that have no exact form.

OPEN_BITS = 2048
"""Beyond twice the bits of the answer, unless `max_bits` is given. The rest is withheld."""
MOST_CANCELLED_BITS = 10_000
"""How many leading bits may cancel while the entries are computed."""


def is_few(rows: int, size: int) -> bool:
    """Whether so many rows are refined alone."""
    return IDLE_SHARE * rows <= size


def tie_bits(size: int) -> int:
    """Spent on choosing axes within a tie (workloads: tie)."""
    return 3 * size.bit_length() + 8


MANY_TIES = 8
"""The minimal polynomial is tried from so many open ties, and one per so many eigenvalues."""

WATCHED_CELLS = 100_000
"""A product with a factor of so many entries takes long enough to show its progress."""
