"""`furiwake info`."""

from typing import Annotated

from typer import Argument, Option

from furiwake.cli.display import print_json
from furiwake.cli.options import Json


def info(
    model: Annotated[str, Argument(metavar="MODEL", help="A model file, or news.")],
    phrases: Annotated[
        int, Option(metavar="N", min=0, max=1000, help="How many phrases to show for each label.")
    ] = 8,
    as_json: Json = False,
) -> None:
    """Show a model's settings, its labels and their most telling phrases."""
    from furiwake.description import describe_model, describe_with_phrases
    from furiwake.model import load

    loaded = load(model)
    if as_json:
        print_json(describe_with_phrases(loaded, phrases))
    else:
        print(describe_model(loaded, phrases))
