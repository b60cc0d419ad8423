"""`furiwake train`."""

from typing import Annotated

from typer import Argument, Option

from furiwake.cli.display import print_json, showing_progress
from furiwake.cli.groups import Reading, Recipe, grouped
from furiwake.cli.options import Cluster, Json, LabelColumn, ModelOutput, Threads, on_cluster
from furiwake.errors import FuriwakeError
from furiwake.terminal import notify


@grouped
def train(
    *,
    data: Annotated[
        list[str] | None,
        Argument(metavar="DATA...", help="Files, folders, globs or -. Optional with --keywords."),
    ] = None,
    output: ModelOutput,
    label: LabelColumn = None,
    date: Annotated[
        str | None, Option(metavar="COL", help="Hold out the newest rows, by this column.")
    ] = None,
    as_json: Json = False,
    threads: Threads = None,
    cluster: Cluster = None,
    recipe: Recipe,
    reading: Reading,
) -> None:
    """Train a model on labelled documents, and say how good it is."""
    from furiwake.description import describe, describe_training
    from furiwake.files import train_on_files
    from furiwake.modelfile import locked
    from furiwake.tables import check_output

    if not data and not recipe.keywords:
        raise FuriwakeError("Give the DATA to train on, or --keywords.")
    files = reading.files(data or [], [output], label, date)
    check_output(output, recipe.inputs())
    with showing_progress() as progress:
        model = on_cluster(cluster, train_on_files)(files, recipe.settings(), threads, progress)
    with locked(output):
        model.save(output)
    if as_json:
        print_json(describe(model))
    else:
        print(describe_training(model), flush=True)
    notify(f"Saved {output}")
