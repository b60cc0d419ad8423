"""Trace folded characters back to the original text."""

from functools import lru_cache

import numpy as np

from furiwake.features.folding import fold_letters, joins_previous
from furiwake.kernels.lanes import Array

_joins_previous = lru_cache(1 << 14)(joins_previous)
_fold_cluster = lru_cache(1 << 14)(fold_letters)


def align(text: str) -> tuple[Array, Array]:
    """For each character of `fold(text)`, where its source starts and ends in `text`."""
    # A character and the marks after it fold without regard to their neighbours.
    starts = [at for at, character in enumerate(text) if not at or not _joins_previous(character)]
    bounds = np.array([*starts, len(text)])
    ends = bounds[1:].tolist()
    clusters = [_fold_cluster(text[start:end]) for start, end in zip(starts, ends, strict=True)]
    source = np.repeat(np.arange(len(clusters)), np.fromiter(map(len, clusters), np.int64))
    is_space = np.fromiter(map(str.isspace, "".join(clusters)), bool)
    letters = np.flatnonzero(~is_space)
    kept = ~is_space
    kept[letters[:-1] + 1] = True  # The first space of each run between letters.
    return bounds[source[kept]], bounds[source[kept] + 1]
