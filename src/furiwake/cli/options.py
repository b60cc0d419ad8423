"""Arguments and options that several commands share."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any, TypeVar, cast

from typer import Argument, Option

from furiwake.errors import FuriwakeError
from furiwake.terminal import notify

_Job = TypeVar("_Job", bound=Callable[..., Any])


def model_output(path: Path | None) -> Path | None:
    """Catch the slips in naming a model file before any work is done."""
    if path is None:
        return None
    from furiwake.model import BUNDLED
    from furiwake.modelfile import is_model
    from furiwake.tables.formats import format_named_by

    if str(path) == "-":
        raise FuriwakeError("A model cannot go to standard output. Give -o a file name.")
    if format_named_by(path) and path.is_file() and not is_model(path):
        raise FuriwakeError(f"{path} is a data file, perhaps also an input. Give -o another name.")
    if str(path) == BUNDLED:
        notify(f"Name this model as ./{BUNDLED} later: the bare name means the bundled one.")
    return path


Data = Annotated[
    list[str], Argument(metavar="DATA...", help="Files, folders, globs, or - for standard input.")
]
ModelName = Annotated[
    str, Option("--model", "-m", metavar="MODEL", help="A model file, or news for the bundled one.")
]
ModelOutput = Annotated[
    Path,
    Option(
        "--output", "-o", metavar="MODEL", callback=model_output, help="The model file to write."
    ),
]
TableOutput = Annotated[
    Path | None, Option("--output", "-o", help="The file to write; its extension is its format.")
]
OutputFormat = Annotated[
    str | None, Option("--format", help="Write table, jsonl, json, csv, tsv, parquet or xlsx.")
]
TextColumns = Annotated[
    list[str] | None, Option("--text", metavar="COL", help="A text column; may be repeated.")
]
LabelColumn = Annotated[str | None, Option("--label", metavar="COL", help="The label column.")]
Encoding = Annotated[str | None, Option("--encoding", help="The input's encoding, such as cp932.")]
Sheet = Annotated[str | None, Option("--sheet", help="The sheet to read from a workbook.")]
Rejects = Annotated[
    Path | None, Option("--rejects", help="Set broken rows aside in this file and go on.")
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Threads = Annotated[
    int | None, Option("--threads", min=1, help="Cores to use; all of them by default.")
]
MinProbability = Annotated[
    float, Option("--min-probability", metavar="P", min=0, max=1, help="Give no answer below P.")
]
Cluster = Annotated[
    str | None,
    Option("--cluster", metavar="ADDRESS", help="Work on this Dask scheduler's workers, or local."),
]


def on_cluster(address: str | None, job: _Job) -> _Job:
    """A function of `furiwake.files`, or with --cluster its twin in `furiwake.cluster`."""
    if address is None:
        return job
    from furiwake import cluster

    return cast(_Job, partial(getattr(cluster, job.__name__), address))
