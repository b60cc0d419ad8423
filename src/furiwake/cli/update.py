"""`furiwake learn`, `forget` and `merge`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from furiwake.cli.display import showing_progress
from furiwake.cli.groups import Reading, grouped
from furiwake.cli.options import Data, LabelColumn, ModelName, ModelOutput, Threads, model_output
from furiwake.errors import FuriwakeError
from furiwake.terminal import notify

if TYPE_CHECKING:
    from furiwake.model import Model

NewModel = Annotated[
    Path | None,
    Option(
        "--output",
        "-o",
        metavar="MODEL",
        callback=model_output,
        help="Write here instead of changing the model.",
    ),
]


def _target(model: str, output: Path | None, reading: Reading) -> Path:
    from furiwake.model import BUNDLED, model_path
    from furiwake.tables import check_output

    if reading.rejects:
        check_output(reading.rejects, [model_path(model)])
    target = output or Path(model_path(model))
    if target.resolve() == Path(model_path(BUNDLED)).resolve():
        raise FuriwakeError("The bundled model is never changed. Name your own copy with -o.")
    return target


@contextmanager
def _changing(name: str, target: Path) -> Iterator["Model"]:
    """Load, change and save under one lock, so that two commands at once lose nothing."""
    from furiwake.model import load
    from furiwake.modelfile import locked

    with locked(target):
        model = load(name)
        before = model.state
        yield model
        model.save(target)
    # A mistyped label, or 1.0 for 1, would otherwise go unnoticed.
    if new := [name for name in model.state.counts.labels if name not in before.labels.documents]:
        notify(f"{len(new):,} new label(s): {', '.join(new[:10])}" + ", ..." * (len(new) > 10))
    change = model.state.documents - before.documents
    notify(f"{'Forgot' if change < 0 else 'Learned'} {abs(change):,} document(s). Saved {target}")


@grouped
def learn(
    *,
    data: Data,
    model: ModelName,
    output: NewModel = None,
    label: LabelColumn = None,
    recalibrate: Annotated[
        bool, Option(help="Turn this off when the rows are mistakes only, not a fair sample.")
    ] = True,
    threads: Threads = None,
    reading: Reading,
) -> None:
    """Teach a model more documents. New labels and words are welcome."""
    from furiwake.training import updating
    from furiwake.training.corpus import gather

    target = _target(model, output, reading)
    files = reading.files(data, [target], label)
    with (
        _changing(model, target) as changed,
        showing_progress() as progress,
        gather(files.for_model(changed).batches(), changed.analyzer, threads, progress) as corpus,
    ):
        changed.state = updating.learn(changed.state, corpus, threads, progress, recalibrate)


@grouped
def forget(
    *,
    data: Data,
    model: ModelName,
    output: NewModel = None,
    label: LabelColumn = None,
    threads: Threads = None,
    reading: Reading,
) -> None:
    """Make a count model forget documents, exactly."""
    from furiwake.training import updating
    from furiwake.training.corpus import gather

    target = _target(model, output, reading)
    files = reading.files(data, [target], label)
    with _changing(model, target) as changed, showing_progress() as progress:
        updating.require_exact(changed.state, "forget")
        batches = files.for_model(changed).batches()
        with gather(batches, changed.analyzer, threads, progress) as corpus:
            changed.state = updating.forget(changed.state, corpus, threads)


def merge(
    models: Annotated[list[str], Argument(metavar="MODEL...", help="Models of one count method.")],
    output: ModelOutput,
) -> None:
    """Combine count models into the one that training on all their documents would give."""
    from furiwake import model
    from furiwake.modelfile import locked

    with locked(output):
        merged = model.merge(map(model.load, models))
        merged.save(output)
    notify(f"Merged {merged.state.documents:,} documents. Saved {output}")
