"""`furiwake evaluate`."""

from furiwake.cli.display import print_json, showing_progress
from furiwake.cli.groups import Reading, grouped
from furiwake.cli.options import (
    Cluster,
    Data,
    Json,
    LabelColumn,
    MinProbability,
    ModelName,
    Threads,
    on_cluster,
)


@grouped
def evaluate(
    *,
    data: Data,
    model: ModelName,
    label: LabelColumn = None,
    min_probability: MinProbability = 0.0,
    as_json: Json = False,
    threads: Threads = None,
    cluster: Cluster = None,
    reading: Reading,
) -> None:
    """Measure a model on labelled documents."""
    from furiwake.files import evaluate_on_files
    from furiwake.model import load

    files = reading.files(data, label=label)
    with showing_progress() as progress:
        evaluation = on_cluster(cluster, evaluate_on_files)(
            load(model), files, min_probability, threads, progress
        )
    if as_json:
        print_json(evaluation.to_dict())
    else:
        print(evaluation.summary())
