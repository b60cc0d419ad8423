"""Reach a cluster, and run tasks on it in order. Dask schedules them and redoes what is lost."""

import logging
import pickle
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from functools import cached_property
from importlib.metadata import version
from typing import Any, Generic, TypeVar

import dask
from distributed import Client, KilledWorker, LocalCluster
from distributed.client import ClosedClientError
from distributed.comm import CommClosedError, get_address_host_port

from furiwake.errors import FuriwakeError
from furiwake.kernels.threads import thread_count

LOCAL = "local"
WAIT_SECONDS = 30

_Value = TypeVar("_Value")
Future = Any

_LOCAL_SETTINGS = {
    # By default a dead worker is given up if a busy machine takes 15 s to restart it.
    "distributed.deploy.lost-worker-timeout": "1 day",
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
}


class Parcel(Generic[_Value]):
    """A value as bytes. Dask can tell its size and spill it, and never looks inside for tasks."""

    def __init__(self, value: _Value) -> None:
        self._packed = pickle.dumps(value, protocol=5)

    def __getstate__(self) -> dict[str, bytes]:
        return {"_packed": self._packed}

    def __sizeof__(self) -> int:
        return len(self._packed)

    def opened(self) -> _Value:
        value: _Value = pickle.loads(self._packed)
        return value

    @cached_property
    def kept(self) -> _Value:
        """Opened once on each worker, so that whatever the value caches is built only once."""
        return self.opened()


def _itself(parcel: Parcel[Any]) -> Parcel[Any]:
    return parcel


class Workers:
    """A client's workers. `width` is how many tasks they run at a time."""

    def __init__(self, client: Any) -> None:
        self.client = client
        try:
            client.wait_for_workers(1, timeout=WAIT_SECONDS)
        except TimeoutError:
            raise FuriwakeError(
                "The cluster has no workers. Start some with: dask worker ADDRESS"
            ) from None
        self.width: int = max(1, sum(client.nthreads().values()))
        ours = version("furiwake")
        for worker, theirs in client.run(version, "furiwake", on_error="return").items():
            if theirs != ours and not isinstance(theirs, OSError):
                found = f"furiwake {theirs}" if isinstance(theirs, str) else "no furiwake"
                raise FuriwakeError(
                    f"The worker {worker} has {found}. "
                    f"Install furiwake {ours} on the scheduler and on every worker."
                )

    def submit(self, work: Callable[..., Any], *arguments: Any) -> Future:
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
            return self.client.submit(work, *arguments, pure=False)

    def share(self, value: Any) -> Future:
        """Send a value once, as a task: scattered data would be lost with its worker."""
        return self.submit(_itself, Parcel(value))

    def scatter(self, value: Any) -> Future:
        """Put a value on one worker. If that dies, whatever needs the value is cancelled."""
        try:
            return self.client.scatter(Parcel(value), hash=False, direct=False)
        except OSError as error:
            raise CancelledError from error

    def in_order(self, futures: Iterable[Future | None]) -> Iterator[Future]:
        """Hand futures on, staying a little ahead of the reader. At a None, let it catch up."""
        running: deque[Future] = deque()
        for future in futures:
            if future is not None:
                running.append(future)
            while len(running) > (0 if future is None else 2 * self.width):
                yield running.popleft()
        while running:
            yield running.popleft()


@contextmanager
def plain_failures() -> Iterator[None]:
    """Say in one message that the cluster itself has failed."""
    try:
        yield
    except KilledWorker:
        raise FuriwakeError(
            "Workers died again and again on one task, most likely for want of memory. "
            "Give each worker more, or start fewer."
        ) from None
    except (CancelledError, ClosedClientError, CommClosedError):
        raise FuriwakeError(
            "The cluster stopped or dropped the job. See the scheduler's log, and run it again."
        ) from None


@contextmanager
def connected(address: str, threads: int | None = None) -> Iterator[Workers]:
    """A scheduler's workers; or for `local`, `threads` new processes that end with the block."""
    if threads and address != LOCAL:
        raise FuriwakeError(
            "--threads cannot size a running cluster. Leave it out, or use --cluster local."
        )
    with ExitStack() as stack:
        # Failures reach the user as messages of ours; Dask would add its tracebacks.
        for dask_log in map(logging.getLogger, ("distributed", "distributed.client")):
            stack.callback(dask_log.setLevel, dask_log.level)
            dask_log.setLevel(logging.CRITICAL)
        target = stack.enter_context(_local_cluster(threads)) if address == LOCAL else address
        try:
            if address != LOCAL:  # A client given a malformed address hangs at exit.
                get_address_host_port(address)
            client = Client(target, timeout=WAIT_SECONDS, set_as_default=False)
        except (OSError, ValueError, ImportError):
            raise FuriwakeError(
                f"No Dask scheduler answers at {address}. Give --cluster the address that "
                "`dask scheduler` prints, such as tcp://HOST:8786, or the word local."
            ) from None
        stack.callback(client.close)
        with plain_failures():
            yield Workers(client)


@contextmanager
def _local_cluster(threads: int | None) -> Iterator[Any]:
    with (
        tempfile.TemporaryDirectory(prefix="furiwake-", ignore_cleanup_errors=True) as spill,
        dask.config.set({**_LOCAL_SETTINGS, "temporary-directory": spill}),
        LocalCluster(
            n_workers=thread_count(threads),
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            # Dask opens an HTTP port even with no dashboard. This one serves nothing.
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            silence_logs=logging.CRITICAL,
        ) as cluster,
    ):
        yield cluster
