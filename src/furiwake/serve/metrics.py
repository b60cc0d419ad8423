"""Prometheus metrics. With several workers, any of them reports the sum over all."""

import os
from collections.abc import Iterator
from functools import cache, lru_cache

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from furiwake.labels import MAX_LABELS, Label
from furiwake.serve.live import LiveModel
from furiwake.terminal import printable

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
CONTENT_TYPE = "text/plain; version=0.0.4"
_BUCKETS = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.01, 0.05, 0.25, 1, 5, 30)


class Metrics(Collector):
    def __init__(self, live: LiveModel) -> None:
        self._live = live
        self._registry = CollectorRegistry()
        self._registry.register(self)
        own: CollectorRegistry | None = self._registry
        if os.environ.get(SHARED_FOLDER):
            MultiProcessCollector(self._registry)  # type: ignore[no-untyped-call]
            own = None
        requests = Counter("furiwake_requests", "Requests.", ["route", "status"], registry=own)
        seconds = Histogram(
            "furiwake_request_seconds", "Time to answer.", ["route"], registry=own, buckets=_BUCKETS
        )
        answers = Counter("furiwake_predictions", "Texts classified.", ["label"], registry=own)
        self._requests, self._seconds = cache(requests.labels), cache(seconds.labels)
        self._answers = lru_cache(MAX_LABELS)(
            lambda label: answers.labels("" if label is None else printable(str(label)))
        )

    def count_request(self, route: str, status: int, seconds: float) -> None:
        self._requests(route, status).inc()
        self._seconds(route).observe(seconds)

    def count_prediction(self, label: Label | None) -> None:
        self._answers(label).inc()

    def collect(self) -> Iterator[Metric]:
        served, broken = self._live.served, self._live.file_problem is not None
        for name, meaning, value in (
            ("corrections", "Corrections in force.", served.corrections),
            ("corrections_refused", "Those that this model cannot learn.", len(served.refused)),
            ("model_file_broken", "1 while an older model stands in for the file.", broken),
        ):
            yield GaugeMetricFamily(f"furiwake_{name}", meaning, value)
        about = GaugeMetricFamily("furiwake_model_info", "The model file.", labels=["sha256"])
        about.add_metric([served.file_digest], 1)
        yield about

    def exposition(self) -> bytes:
        return generate_latest(self._registry)
