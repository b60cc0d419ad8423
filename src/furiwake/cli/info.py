"""`furiwake info`."""

from typing import Annotated

from typer import Argument

from furiwake.cli.display import print_json
from furiwake.cli.options import Json


def info(
    model: Annotated[str, Argument(metavar="MODEL", help="A model file, or news.")],
    as_json: Json = False,
) -> None:
    """Show a model's settings and labels."""
    from furiwake.description import describe, describe_model
    from furiwake.model import load

    loaded = load(model)
    if as_json:
        print_json(describe(loaded))
    else:
        print(describe_model(loaded))
