"""The list of commands."""

import typer

from furiwake.cli.route import route

app = typer.Typer(
    help="Sort Japanese text with Naive Bayes and its descendants.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.callback()
def options() -> None:
    pass


app.command()(route)
