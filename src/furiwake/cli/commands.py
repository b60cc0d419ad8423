"""The list of commands."""

from typing import Annotated

import typer

from furiwake import __version__
from furiwake.cli import sites
from furiwake.cli.audit import audit
from furiwake.cli.evaluate import evaluate
from furiwake.cli.explain import explain
from furiwake.cli.info import info
from furiwake.cli.predict import predict
from furiwake.cli.route import route
from furiwake.cli.serve import serve
from furiwake.cli.train import train
from furiwake.cli.tune import tune
from furiwake.cli.update import forget, learn, merge

app = typer.Typer(
    help="Sort Japanese text with Naive Bayes and its descendants.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"furiwake {__version__}")
        raise typer.Exit


@app.callback()
def options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


for command in (
    train,
    predict,
    evaluate,
    explain,
    info,
    audit,
    tune,
    learn,
    forget,
    merge,
    route,
    serve,
):
    app.command()(command)
app.add_typer(sites.app, name="sites")
