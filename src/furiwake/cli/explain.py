"""`furiwake explain`."""

import sys
from typing import Annotated

from typer import Argument, Option

from furiwake.cli.display import print_json
from furiwake.cli.options import Encoding, Json, ModelName


def explain(
    text: Annotated[str, Argument(metavar="TEXT", help="The text, or - for standard input.")],
    model: ModelName,
    against: Annotated[
        str | None, Option(metavar="LABEL", help="Why not this label, instead of the runner-up.")
    ] = None,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Show the phrases that decided a text's label."""
    from rich.console import Console

    from furiwake import explanation
    from furiwake.model import load
    from furiwake.tables.decoding import MAX_ROW_CHARACTERS, decode, too_long

    state = load(model).state
    if text == "-":
        piped = sys.stdin.buffer.read(MAX_ROW_CHARACTERS)
        if len(piped) == MAX_ROW_CHARACTERS:
            raise too_long("Standard input")
        text = "".join(decode([piped], "Standard input", encoding))
    explained = explanation.explain(state, text, against)
    if as_json:
        print_json(explained.to_dict())
    else:
        Console().print(explained.__rich__(), soft_wrap=True)
