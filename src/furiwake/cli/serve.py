"""`furiwake serve`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from furiwake.cli.options import ModelName
from furiwake.terminal import notify


def serve(
    model: ModelName,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[str, Option(help="Any address but this one needs a token.")] = "127.0.0.1",
    token: Annotated[
        str | None, Option(envvar="FURIWAKE_TOKEN", help="The bearer token that clients must send.")
    ] = None,
    feedback: Annotated[
        str | None, Option(metavar="FILE", help="Keep feedback here, not beside the model.")
    ] = None,
    workers: Annotated[int, Option(min=1, max=256, help="Processes to answer with.")] = 1,
    sites_model: Annotated[
        str | None, Option(metavar="MODEL", help="For /sites; else the bundled one.")
    ] = None,
    export_feedback: Annotated[
        Path | None, Option(metavar="OUT", help="Write the feedback as training rows, and exit.")
    ] = None,
) -> None:
    """Serve a model over HTTP, with a page for trying and correcting it."""
    from furiwake import serve as service

    options = service.Options(model, host, port, token, feedback, workers, sites_model)
    if export_feedback:
        notify(f"Exported {service.export_feedback(options, export_feedback):,} correction(s).")
    else:
        service.run(options)
