"""`furiwake evaluate`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Option

from furiwake.cli.display import print_json, showing_progress
from furiwake.cli.groups import Reading, Recipe, grouped
from furiwake.cli.options import (
    Cluster,
    Data,
    Json,
    LabelColumn,
    MinProbability,
    Threads,
    on_cluster,
)
from furiwake.errors import FuriwakeError
from furiwake.terminal import notify

_FOLDS = 5


@grouped
def evaluate(
    *,
    data: Data,
    model: Annotated[
        str | None,
        Option(
            "--model",
            "-m",
            metavar="MODEL",
            help="A model file, or news. Without it, cross-validate.",
        ),
    ] = None,
    label: LabelColumn = None,
    min_probability: MinProbability = 0.0,
    report: Annotated[Path | None, Option(metavar="OUT.html", help="Write a report page.")] = None,
    language: Annotated[
        str | None, Option(metavar="ja|en", help="The report's language; by default, the texts'.")
    ] = None,
    against: Annotated[
        str | None, Option(metavar="COLUMN|MODEL", help="Compare with these answers.")
    ] = None,
    disagreements: Annotated[
        Path | None, Option(metavar="FILE", help="With --against: write the rows that differ.")
    ] = None,
    folds: Annotated[int, Option(min=2, help="Without -m: how many folds.")] = _FOLDS,
    group: Annotated[
        str | None, Option(metavar="COL", help="Without -m: keep rows that share this together.")
    ] = None,
    date: Annotated[
        str | None, Option(metavar="COL", help="Without -m: train on older rows, test on newer.")
    ] = None,
    as_json: Json = False,
    threads: Threads = None,
    cluster: Cluster = None,
    recipe: Recipe,
    reading: Reading,
) -> None:
    """Measure a model on labelled documents, or without -m cross-validate on them."""
    from furiwake.evaluation.comparison import Comparison, names_a_model
    from furiwake.evaluation.mistakes import Mistakes
    from furiwake.evaluation.report import check_report, write_report
    from furiwake.evaluation.review import Review
    from furiwake.files import evaluate_on_files
    from furiwake.model import load, model_path
    from furiwake.tables import check_output, open_writer

    if model is not None and (folds, group, date, recipe) != (_FOLDS, None, None, Recipe()):
        raise FuriwakeError(
            "--folds, --group, --date and the training options are for cross-validation. "
            "Leave out either them or -m."
        )
    if cluster is not None and (model is None or report or against):
        raise FuriwakeError("--cluster needs -m, and works without --report and --against.")
    if disagreements and not against:
        raise FuriwakeError("--disagreements needs --against.")
    files = reading.files(data, [report, disagreements], label, date)
    models = filter(None, [model, against if against and names_a_model(against) else None])
    inputs = [*map(model_path, models), *recipe.inputs()]
    for written in filter(None, (report, disagreements, reading.rejects)):
        check_output(written, inputs)
    check_report(report, language)

    review = Review(min_probability, threads, Mistakes() if report else None)
    with showing_progress() as progress, ExitStack() as outputs:
        if against:
            review.comparison = Comparison.against(against)
            if disagreements:
                writer = outputs.enter_context(open_writer(disagreements, None, data, notify))
                review.comparison.write = writer.write
        if model is None:
            review.cross_validate(recipe.settings(), files, folds, group, progress)
        elif cluster is not None:
            review.evaluation = on_cluster(cluster, evaluate_on_files)(
                load(model), files, min_probability, threads, progress
            )
        else:
            review.test(load(model), files, progress)
    if report:
        write_report(report, review, model or f"{recipe.method}, {recipe.analyzer}", data, language)
    if as_json:
        print_json(review.to_dict())
    else:
        print(review.summary(), flush=True)
    for written in filter(None, (report, disagreements)):
        notify(f"Saved {written}")
