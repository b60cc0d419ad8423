"""What a model is, and what its training measured, as JSON and for people."""

from datetime import UTC, datetime
from typing import Any

from furiwake.evaluation.metrics import describe_scores
from furiwake.explanation.telling import telling_phrases
from furiwake.model import Model
from furiwake.terminal import aligned, printable
from furiwake.training.keywords import seeded_labels


def describe(model: Model) -> dict[str, Any]:
    """A model's settings, size and labels. It holds no feature and no text."""
    state, settings = model.state, model.state.settings
    learned = state.labels.minus(seeded_labels(settings))
    documents = [learned.documents[name] for name in state.labels.identities]
    return {
        "method": settings.method,
        "analyzer": settings.analyzer.describe(),
        "alpha": settings.alpha if isinstance(settings.alpha, float) else "word by word",
        "priors": settings.priors,
        "keywords": sum(map(len, settings.keywords.values())),
        "calibrated": settings.calibrate,
        "exact": state.counts.exact,
        "documents": sum(documents),
        "features": len(state.counts.vocabulary),
        "text_columns": model.text_columns,
        "labels": model.labels,
        "label_documents": documents,
        "training": model.summary,
    }


def describe_with_phrases(model: Model, phrases: int) -> dict[str, Any]:
    """`describe`, and each label's most telling phrases, which are words of the training data."""
    found = zip(map(str, model.labels), telling_phrases(model.state, phrases), strict=True)
    return {**describe(model), "phrases": dict(found)}


def describe_model(model: Model, phrases: int) -> str:
    about = describe_with_phrases(model, phrases)
    options = dict(about["analyzer"])
    analyzer = [options.pop("name"), *(f"{key}={value}" for key, value in options.items() if value)]
    rows = [
        ("method", about["method"]),
        ("analyzer", ", ".join(analyzer)),
        ("alpha", about["alpha"]),
        ("priors", about["priors"] or "from the data"),
        ("calibrated", "yes" if about["calibrated"] else "no"),
        ("forget and merge", "yes" if about["exact"] else "no"),
        *((name, f"{about[name]:,}") for name in ("documents", "keywords", "features")),
        ("text columns", ", ".join(about["text_columns"]) or "-"),
    ]
    if held_out := (about["training"] or {}).get("held_out"):
        rows.append(("held-out accuracy", f"{held_out['accuracy']:.2%}"))
    labels = [("label", "documents", "most telling phrases" if phrases else "")]
    for (label, telling), size in zip(
        about["phrases"].items(), about["label_documents"], strict=True
    ):
        labels.append((label, f"{size:,}", ", ".join(telling)))
    return f"{aligned(rows, left=(0, 1))}\n\n{aligned(labels, left=(0, 2))}"


def describe_training(model: Model) -> str:
    """The summary that `train` prints."""
    about = describe(model)
    summary, held_out = about["training"], about["training"]["held_out"]
    guessed = summary["unlabelled_documents"]
    lines = [
        f"Trained {about['method']} on {summary['documents']:,} documents"
        + (f", {guessed:,} unlabelled ones" if guessed else "")
        + (f" and {about['keywords']:,} keywords" if about["keywords"] else "")
        + f": {len(about['labels']):,} labels, {about['features']:,} features."
    ]
    if not held_out:
        return f"{lines[0]}\nToo few labelled rows to hold any out: accuracy cannot be estimated."
    if summary["split"] == "newest":
        since = datetime.fromtimestamp(summary["since"], UTC)
        lines.append(f"Measured on the newest rows, from {since:%Y-%m-%d %H:%M} UTC, held out.")
    else:
        lines.append("Measured on random held-out rows. For news, --date holds out the newest.")
    lines.append(describe_scores(held_out))
    if unmeasured := [label for label, row in held_out["labels"].items() if not row["support"]]:
        listed = printable(", ".join(unmeasured[:20])) + ", ..." * (len(unmeasured) > 20)
        lines.append(f"\nWith no example held out, the score cannot be estimated for: {listed}")
    return "\n".join(lines)
