"""`furiwake predict`."""

import sys
from contextlib import closing
from typing import Annotated

from typer import Option

from furiwake.cli.display import showing_progress
from furiwake.cli.groups import Reading, grouped
from furiwake.cli.options import (
    Cluster,
    Data,
    MinProbability,
    ModelName,
    OutputFormat,
    TableOutput,
    Threads,
    on_cluster,
)
from furiwake.terminal import notify


@grouped
def predict(
    *,
    data: Data,
    model: ModelName,
    output: TableOutput = None,
    output_format: OutputFormat = None,
    keep: Annotated[
        list[str] | None, Option(metavar="COL", help="Copy only this column; may be repeated.")
    ] = None,
    top: Annotated[int, Option(metavar="K", min=1, help="Give the K likeliest labels.")] = 1,
    min_probability: MinProbability = 0.0,
    threads: Threads = None,
    cluster: Cluster = None,
    reading: Reading,
) -> None:
    """Sort documents: every input row, with its label and probability added."""
    from furiwake.files import sort_files
    from furiwake.model import load, model_path
    from furiwake.tables import check_output, open_writer

    files = reading.files(data, [output])
    for written in filter(None, (output, reading.rejects)):
        check_output(written, [model_path(model)])
    tables = on_cluster(cluster, sort_files)(
        load(model), files, keep or (), top, min_probability, threads
    )
    with (
        closing(tables),
        open_writer(output, output_format, data, notify) as writer,
        showing_progress(bool(output) or not sys.stdout.isatty()) as progress,
    ):
        rows = 0
        for table in tables:
            writer.write(table)
            rows += len(table)
            progress("Sorted", rows, None)
