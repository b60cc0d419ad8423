"""`furiwake audit`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Option

from furiwake.cli.display import print_json, showing_progress
from furiwake.cli.groups import Reading, Recipe, grouped
from furiwake.cli.options import Data, Json, LabelColumn, OutputFormat, Threads
from furiwake.errors import FuriwakeError
from furiwake.terminal import notify


@grouped
def audit(
    *,
    data: Data,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write the doubtful rows, to review.xlsx say.")
    ] = None,
    output_format: OutputFormat = None,
    label: LabelColumn = None,
    folds: Annotated[int, Option(metavar="K", min=2, help="Judge the rows in K folds.")] = 5,
    as_json: Json = False,
    threads: Threads = None,
    recipe: Recipe,
    reading: Reading,
) -> None:
    """Find doubtful labels, duplicates and giveaway lines in training data."""
    from furiwake.evaluation.audit import audit_files
    from furiwake.tables import open_writer

    if output == Path("-") or (output_format and not output):
        raise FuriwakeError("Name a file for the doubtful rows with -o, or print them with --json.")
    files = reading.files(data, [output], label)
    with ExitStack() as stack:
        writing = open_writer(output, output_format, [*data, *recipe.inputs()], notify)
        writer = stack.enter_context(writing) if output else None
        progress = stack.enter_context(showing_progress())
        found, doubtful = audit_files(files, recipe.settings(), folds, threads, progress)
        if writer:
            writer.write(doubtful)
    if as_json:
        print_json(found.to_dict())
    else:
        print(found.summary(), flush=True)
    if output:
        notify(f"Wrote {len(doubtful):,} doubtful row(s) to {output}")
