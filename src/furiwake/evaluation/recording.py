"""Read training data once, even from a pipe, and go over it many times in bounded memory."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from furiwake.containers import measured
from furiwake.training.corpus import Progress, Spool, silent
from furiwake.training.examples import Batch


@dataclass
class Recording:
    """Batches in a temporary file. Their texts are all strings."""

    spool: Spool
    places: list[int] = field(default_factory=list)
    rows: int = 0
    characters: int = 0

    def __iter__(self) -> Iterator[Batch]:
        return map(self.spool.get, self.places)


@contextmanager
def recorded(batches: Iterable[Batch], progress: Progress = silent) -> Iterator[Recording]:
    with Spool() as spool:
        recording = Recording(spool)
        for batch in batches:
            texts, lengths = measured(batch.texts)
            recording.places.append(spool.put(replace(batch, texts=texts)))
            recording.rows += len(texts)
            recording.characters += int(lengths.sum())
            progress("Reading documents", recording.rows, None)
        yield recording
