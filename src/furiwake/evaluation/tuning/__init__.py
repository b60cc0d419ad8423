"""Search for the method, analyzer and smoothing that suit some data."""

from furiwake.evaluation.tuning.outcome import Trial, Tuning
from furiwake.evaluation.tuning.tuner import METRICS, tune, tune_batches

__all__ = ["METRICS", "Trial", "Tuning", "tune", "tune_batches"]
