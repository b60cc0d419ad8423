"""Recognise a text that has been seen before, whatever its width, case or spacing."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from furiwake.containers import measured, pieces
from furiwake.features.folding import fold_texts
from furiwake.kernels.lanes import Array
from furiwake.model import Model
from furiwake.training.digests import copies_in, digest_texts
from furiwake.training.examples import Batch, prepare

_SAMPLED_ROWS = 500


def text_digests(texts: list[str]) -> Array:
    """A number for each text, which its copies share."""
    lengths = measured(texts)[1]
    parts = [digest_texts(fold_texts(texts[rows], lengths[rows])) for rows in pieces(lengths)]
    return np.concatenate(parts)


def has_learned(model: Model, texts: list[str], labels: Sequence[Any]) -> bool:
    """Whether a twentieth of a sample of the rows are among those that the model recalls."""
    if model.state.digests is None:
        return False
    sample = slice(None, None, len(texts) // _SAMPLED_ROWS + 1)
    examples, _ = prepare(Batch(texts[sample], list(labels[sample])), model.analyzer, 1)
    known = np.count_nonzero(copies_in(model.state.digests, examples.labelled_digests()))
    return bool(known > len(examples) / 20)
