"""The `sites` commands."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from furiwake.cli.options import (
    Encoding,
    Json,
    ModelOutput,
    OutputFormat,
    Rejects,
    Sheet,
    TableOutput,
)
from furiwake.errors import FuriwakeError
from furiwake.terminal import notify

if TYPE_CHECKING:
    from furiwake.tables import Table

app = Typer(
    help="Find each organisation's official website among its search results.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Results = Annotated[
    list[str], Argument(metavar="RESULTS...", help="Tables of results, or a service's saved JSON.")
]
SiteModelFile = Annotated[
    Path | None, Option("--model", "-m", help="A model from `sites train`; else the bundled one.")
]
Recipe = Annotated[str, Option("--recipe", help="default, or words for the word-count baseline.")]


def _read(
    sources: list[str], encoding: str | None, sheet: str | None, rejects: Path | None
) -> "Table":
    from furiwake.sites.rows import read_results
    from furiwake.tables import ReadOptions

    return read_results(sources, ReadOptions(encoding, sheet, rejects, notify))


def _mention_left_out(table: "Table", used: int) -> None:
    if used < len(table):
        notify(f"Rows left out for want of a name, a URL or a label: {len(table) - used:,}.")


@app.command()
def train(
    results: Results,
    output: ModelOutput,
    recipe: Recipe = "default",
    encoding: Encoding = None,
    sheet: Sheet = None,
    rejects: Rejects = None,
) -> None:
    """Learn from results labelled 1 (own page) or 0 (other)."""
    from furiwake.sites.learning import fit
    from furiwake.sites.rows import searches_in
    from furiwake.tables import check_output

    check_output(output, results)
    table = _read(results, encoding, sheet, rejects)
    searches = searches_in(table, labelled=True)
    used = sum(len(search.results) for search in searches)
    _mention_left_out(table, used)
    fit(searches, recipe).save(output)
    notify(f"Learned from {used:,} results for {len(searches):,} names. Wrote {output}.")


@app.command()
def predict(
    results: Results,
    model: SiteModelFile = None,
    output: TableOutput = None,
    format: OutputFormat = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    rejects: Rejects = None,
) -> None:
    """Add predicted (1 own, 0 other), the probability of own, and the main reasons."""
    from furiwake import sites
    from furiwake.tables import open_writer, with_columns

    judge = sites.load(model)
    with open_writer(output, format, [*results, *filter(None, [model])], notify) as writer:
        table = _read(results, encoding, sheet, rejects)
        writer.write(with_columns(table, judge.predict(table), notify=notify))


@app.command()
def evaluate(
    results: Results,
    model: SiteModelFile = None,
    folds: Annotated[
        int | None, Option("--folds", metavar="K", help="Cross-validate by name in K folds.")
    ] = None,
    recipe: Annotated[
        str | None, Option("--recipe", help="With --folds: default or words.")
    ] = None,
    as_json: Json = False,
    encoding: Encoding = None,
    sheet: Sheet = None,
    rejects: Rejects = None,
) -> None:
    """Score a model on labelled results, or a recipe by cross-validation."""
    from furiwake import sites

    if folds is not None and model:
        raise FuriwakeError("--folds trains models of its own. Give either --folds or -m.")
    if folds is None and recipe:
        raise FuriwakeError("A model has its recipe already. Use --recipe with --folds.")
    table = _read(results, encoding, sheet, rejects)
    if folds is None:
        evaluation = sites.evaluate(table, sites.load(model))
    else:
        evaluation = sites.cross_validate(table, folds, recipe or "default")
    _mention_left_out(table, evaluation.to_dict()["documents"])
    print(json.dumps(evaluation.to_dict(), indent=2) if as_json else evaluation.summary())


@app.command()
def find(
    names: Annotated[str, Argument(metavar="NAMES", help="A table of names, and maybe addresses.")],
    provider: Annotated[str, Option("--provider", help="brave, serpapi, serper or searxng.")],
    output: TableOutput = None,
    model: SiteModelFile = None,
    endpoint: Annotated[str | None, Option(metavar="URL", help="The service's address.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only count the searches.")] = False,
    limit: Annotated[int | None, Option(min=0, help="Make at most this many searches.")] = None,
    rate: Annotated[float | None, Option(min=0.001, help="Searches a second, at most.")] = None,
    cache: Annotated[
        Path | None, Option(envvar="FURIWAKE_SEARCHES", help="The folder of saved answers.")
    ] = None,
    max_age: Annotated[
        float | None, Option(min=0, metavar="DAYS", help="Search again if the answer is older.")
    ] = None,
    name: Annotated[str | None, Option("--name", metavar="COL", help="The name column.")] = None,
    address: Annotated[
        str | None, Option("--address", metavar="COL", help="The address column.")
    ] = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
) -> None:
    """Search for each name and add its official site to the list."""
    from furiwake import sites
    from furiwake.tables import ReadOptions, open_writer

    found = sites.find(
        names,
        provider,
        output=output,
        model=sites.load(model),
        endpoint=endpoint,
        cache=cache,
        max_age=max_age,
        limit=limit,
        rate=rate,
        dry_run=dry_run,
        name_column=name,
        address_column=address,
        options=ReadOptions(encoding, sheet, notify=notify),
    )
    if not (output or dry_run):
        with open_writer(None, notify=notify) as writer:
            writer.write(found.table)
    if found.problem:
        raise FuriwakeError(found.problem)
