"""`furiwake train`."""

from dataclasses import replace
from typing import Annotated

from typer import Argument, Option

from furiwake.cli.display import print_json, showing_progress
from furiwake.cli.groups import Reading, Recipe, grouped
from furiwake.cli.options import Cluster, Json, LabelColumn, ModelOutput, Threads, on_cluster
from furiwake.errors import FuriwakeError
from furiwake.terminal import notify

DropGiveaways = Annotated[
    bool, Option("--drop-giveaways", help="Leave out the giveaway lines that audit finds.")
]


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
    drop_giveaways: DropGiveaways = False,
    validate: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Measure the new model on this data; may be repeated."),
    ] = None,
    min_accuracy: Annotated[
        float | None,
        Option(metavar="X", min=0, max=1, help="Save nothing if --validate gives less, say 0.9."),
    ] = None,
    as_json: Json = False,
    threads: Threads = None,
    cluster: Cluster = None,
    recipe: Recipe,
    reading: Reading,
) -> None:
    """Train a model on labelled documents, and say how good it is."""
    from furiwake.description import describe, describe_training
    from furiwake.evaluation.giveaways import train_without_giveaways
    from furiwake.evaluation.validation import TrainingFiles, validate_on_files
    from furiwake.files import train_on_files
    from furiwake.modelfile import locked
    from furiwake.tables import check_output, expand_sources

    if not data and not recipe.keywords:
        raise FuriwakeError("Give the DATA to train on, or --keywords.")
    if min_accuracy is not None and not validate:
        raise FuriwakeError("--min-accuracy needs data to measure on. Add --validate FILE.")
    if "-" in (data or ()) and "-" in (validate or ()):
        raise FuriwakeError("Standard input can be read only once. Give --validate a file.")
    if drop_giveaways and cluster:
        raise FuriwakeError("--drop-giveaways works on one machine. Leave out --cluster.")
    if validate and cluster:
        notify("With --cluster, --validate cannot tell whether its rows are also training rows.")
    files = reading.files(data or [], [output], label, date)
    watched = TrainingFiles(**vars(files))
    # A broken row there is never set aside: the verdict must be on the whole file.
    trial = replace(reading, rejects=None).files(
        expand_sources(validate or []), [output, reading.rejects], label
    )
    job = train_without_giveaways if drop_giveaways else on_cluster(cluster, train_on_files)
    for written in filter(None, (output, reading.rejects)):
        check_output(written, recipe.inputs())
    with showing_progress() as progress:
        source = watched if validate and not cluster else files
        model = job(source, recipe.settings(), threads, progress)
        scores = validate_on_files(model, watched, trial, threads, progress) if validate else None
    if scores:
        right = int(scores.confusion.trace())
        verdict = f"Validation accuracy {scores.accuracy:.2%} ({right:,} of {scores.documents:,})"
        if not scores.accuracy >= (min_accuracy or 0):
            raise FuriwakeError(
                f"{verdict} is below --min-accuracy {min_accuracy}. The new model was not saved"
                + (f", and {output} is unchanged." if output.exists() else ".")
            )
    with locked(output):
        model.save(output)
    if as_json:
        print_json(describe(model) | ({"validation": scores.to_dict()} if scores else {}))
    else:
        print(describe_training(model) + (f"\n\n{verdict}" if scores else ""), flush=True)
    notify(f"Saved {output}")
