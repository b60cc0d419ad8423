"""Train, predict and evaluate on a Dask cluster, from a Dask DataFrame or from files."""

from furiwake.errors import require_extra

require_extra("dask", "dask", "distributed")

from furiwake.cluster.files import evaluate_on_files, sort_files, train_on_files  # noqa: E402
from furiwake.cluster.frames import evaluate, predict, train  # noqa: E402

__all__ = ["evaluate", "evaluate_on_files", "predict", "sort_files", "train", "train_on_files"]
