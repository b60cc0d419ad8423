"""Options that travel together: how to read data, and how to train."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, is_dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from furiwake.cli.options import Encoding, Rejects, Sheet, TextColumns
from furiwake.errors import FuriwakeError
from furiwake.terminal import notify

if TYPE_CHECKING:
    from furiwake.files import DataFiles
    from furiwake.settings import Settings


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each dataclass parameter as options of their own."""
    parameters = inspect.signature(command).parameters
    groups = {name: p.annotation for name, p in parameters.items() if is_dataclass(p.annotation)}
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}  # type: ignore[arg-type]
    flat = [parameter for name, parameter in parameters.items() if name not in groups]
    flat += [parameter for own in members.values() for parameter in own.values()]

    @wraps(command)
    def regrouping(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{member: given.pop(member) for member in members[name]})  # type: ignore[operator]
        command(**given)

    keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in flat]
    regrouping.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    regrouping.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return regrouping


@dataclass
class Reading:
    text: TextColumns = None
    encoding: Encoding = None
    sheet: Sheet = None
    rejects: Rejects = None

    def files(
        self,
        sources: Sequence[str],
        outputs: Sequence[Path | None] = (),
        label: str | None = None,
        date: str | None = None,
        extra: Sequence[str] = (),
    ) -> "DataFiles":
        """The data, once it is known that the command's outputs will overwrite none of it."""
        from furiwake.files import DataFiles
        from furiwake.tables import Columns, ReadOptions, check_output

        written = [path for path in (*outputs, self.rejects) if path]
        for path in written:
            check_output(path, sources)
        if len({path.resolve() for path in written}) < len(written):
            raise FuriwakeError("Two outputs name the same file. Give each its own.")
        options = ReadOptions(self.encoding, self.sheet, self.rejects, notify)
        return DataFiles(sources, Columns(self.text or (), label, date, extra), options)


def _mecab_option(name: str, purpose: str, metavar: str | None = None) -> Any:
    return Option(name, metavar=metavar, help=f"For mecab: {purpose}")


@dataclass
class Recipe:
    method: Annotated[
        str,
        Option(help="nbsvm, multinomial, complement, bernoulli, gaussian, presence or joint."),
    ] = "nbsvm"
    analyzer: Annotated[str, Option(help="chars, trigrams, mecab or whitespace.")] = "chars"
    alpha: Annotated[str, Option(help="Smoothing: a number, or a table of word and alpha.")] = "1"
    priors: Annotated[
        str | None, Option(help="uniform, a=0.7,b=0.3, or a table of label and prior.")
    ] = None
    keywords: Annotated[Path | None, Option(help="A table of label and keyword.")] = None
    calibrate: Annotated[bool, Option(help="Fit probabilities to held-out rows.")] = True
    keep_pos: Annotated[
        list[str] | None, _mecab_option("--keep-pos", "keep only these parts of speech.", "POS,...")
    ] = None
    drop_pos: Annotated[
        list[str] | None, _mecab_option("--drop-pos", "drop these parts of speech.", "POS,...")
    ] = None
    base_forms: Annotated[bool, _mecab_option("--base-forms", "count 行き as 行く.")] = False
    mask_proper_nouns: Annotated[
        bool, _mecab_option("--mask-proper-nouns", "count every proper noun as one word.")
    ] = False
    user_dictionary: Annotated[
        Path | None, _mecab_option("--user-dictionary", "a compiled .dic file.")
    ] = None

    def inputs(self) -> list[str]:
        """What these options may name as files, which no output may overwrite."""
        named = self.alpha, self.priors, self.keywords, self.user_dictionary
        return [str(name) for name in named if name and Path(name).is_file()]

    def settings(self) -> "Settings":
        from furiwake.features.analyzers import analyzer_named
        from furiwake.option_tables import read_alpha, read_keywords, read_priors
        from furiwake.settings import Settings

        given = {
            "keep": ",".join(self.keep_pos or ()),
            "drop": ",".join(self.drop_pos or ()),
            "base_forms": self.base_forms,
            "mask_proper_nouns": self.mask_proper_nouns,
            "user_dictionary": self.user_dictionary,
        }
        options = {name: value for name, value in given.items() if value}
        if options and self.analyzer != "mecab":
            raise FuriwakeError("Part-of-speech and dictionary options need --analyzer mecab.")
        return Settings.checked(
            self.method,
            analyzer_named(self.analyzer, **options),
            read_alpha(self.alpha),
            read_priors(self.priors),
            read_keywords(self.keywords) if self.keywords else None,
            self.calibrate,
        )
