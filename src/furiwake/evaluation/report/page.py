"""Fill in the report's template."""

import tomllib
from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from importlib import resources
from pathlib import Path

from furiwake.atomic import replacing
from furiwake.errors import FuriwakeError
from furiwake.evaluation.mistakes import Mistakes
from furiwake.evaluation.report import figures
from furiwake.evaluation.review import Review

LANGUAGES = ("ja", "en")


def check_report(path: Path | None, language: str | None) -> None:
    """Refuse, before any work, options that no report could follow."""
    if language not in (None, *LANGUAGES):
        raise FuriwakeError(f"--language takes {' or '.join(LANGUAGES)}, not {language!r}.")
    if language and not path:
        raise FuriwakeError("--language is the language of the report. Add --report OUT.html.")
    # `--report *.csv` would otherwise replace the first data file with the page.
    if path and path.is_file() and path.suffix.lower() not in (".html", ".htm"):
        raise FuriwakeError(f"--report would replace {path}. Give it a name that ends in .html.")


def write_report(
    path: Path, review: Review, model: str, sources: Sequence[str], language: str | None = None
) -> None:
    """Write the page. `model` and `sources` are names to show, of which folders are left out."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    language = language or ("ja" if review.has_japanese else "en")
    wording = resources.files(__package__).joinpath("templates", "wording.toml").read_text("utf-8")
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    templates.filters.update(percent="{:.1%}".format, number="{:,}".format, name=_name)
    templates.globals.update(
        say={key: both[language] for key, both in tomllib.loads(wording).items()}
    )
    script, evaluation = templates.get_template("report.js").render(), review.evaluation
    commonest = int(evaluation.support.argmax())
    page = templates.get_template("report.html").render(
        language=language,
        model=model,
        sources=sources,
        review=review,
        evaluation=evaluation,
        accuracy=figures.Rate(int(evaluation.confusion.trace()), evaluation.documents),
        commonest=evaluation.labels[commonest],
        baseline=figures.Rate(int(evaluation.support[commonest]), evaluation.documents),
        labels=figures.label_rows(evaluation),
        heat=figures.heat_map(evaluation, review.mistakes or Mistakes()),
        calibration=figures.calibration_points(evaluation),
        curve=figures.threshold_curve(review.coverage, evaluation.documents),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
    with replacing(path) as file:
        file.write(page.encode(errors="replace"))


def _name(path: str) -> str:
    """A file's own name: the page is passed around, and its folders are private."""
    return Path(path).name or path
