"""`furiwake tune`."""

from time import monotonic
from typing import Annotated, Any

from typer import Option

from furiwake.cli.display import print_json, showing_progress
from furiwake.cli.groups import Reading, grouped
from furiwake.cli.options import Data, Json, LabelColumn, ModelOutput, Threads
from furiwake.cli.train import DropGiveaways
from furiwake.terminal import notify

# Starting Python before the command runs, and saving the model and leaving after it.
_OUTSIDE_SECONDS = 1.0


@grouped
def tune(
    *,
    data: Data,
    output: ModelOutput,
    seconds: Annotated[
        float, Option(metavar="N", help="Time for the whole command, final training included.")
    ] = 60,
    metric: Annotated[str, Option(help="accuracy or macro_f1.")] = "accuracy",
    method: Annotated[
        list[str] | None, Option(help="Try only this method; may be repeated.")
    ] = None,
    analyzer: Annotated[
        list[str] | None, Option(help="Try only this analyzer; may be repeated.")
    ] = None,
    drop_giveaways: DropGiveaways = False,
    label: LabelColumn = None,
    as_json: Json = False,
    threads: Threads = None,
    reading: Reading,
) -> None:
    """Find the best method, analyzer and smoothing by cross-validation, and save that model."""
    started = monotonic()
    from furiwake.evaluation.giveaways import cleaned_batches
    from furiwake.evaluation.tuning import tune_batches
    from furiwake.model import Model
    from furiwake.modelfile import locked

    files, notes = reading.files(data, [output], label), dict[str, Any]()
    with showing_progress() as progress:
        tuning = tune_batches(
            cleaned_batches(files, notes, threads, progress) if drop_giveaways else files.batches(),
            seconds,
            metric.replace("-", "_"),
            method or (),
            analyzer or (),
            threads,
            progress,
            spent=monotonic() - started + _OUTSIDE_SECONDS,
        )
    with locked(output):
        Model(tuning.model.state, files.text_columns, notes).save(output)
    if as_json:
        print_json(tuning.to_dict())
    else:
        print(tuning.summary(), flush=True)
    notify("\n".join([*tuning.remarks, f"Saved {output}"]))
