"""Start the service, in this process or in several."""

import gc
import json
import multiprocessing
import os
import signal
import socket
import sys
import threading
from contextlib import closing, suppress
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import uvicorn
from starlette.types import ASGIApp

from furiwake.errors import FuriwakeError
from furiwake.serve.api import create_app
from furiwake.serve.feedback import FeedbackStore
from furiwake.serve.live import LiveModel
from furiwake.serve.metrics import SHARED_FOLDER
from furiwake.serve.options import Options
from furiwake.tables import open_writer
from furiwake.terminal import notify

_WORKER_OPTIONS = "FURIWAKE_WORKER_OPTIONS"
_UVICORN: dict[str, Any] = {
    "access_log": False,  # An address can hold a file's name, or anything else a client puts there.
    "log_level": "warning",
    "lifespan": "on",
    "proxy_headers": False,
    "server_header": False,
    "ws": "none",
    "timeout_keep_alive": 75,  # Longer than proxies keep idle connections, so they close first.
    "timeout_graceful_shutdown": 30,
}


def _listen(options: Options) -> socket.socket:
    family = socket.AF_INET6 if ":" in options.host else socket.AF_INET
    try:
        listener = socket.create_server((options.host, options.port), family=family)
    except OSError as error:
        raise FuriwakeError(
            f"Cannot listen: {error.strerror}. Choose another --port or --host."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _favour_short_requests() -> None:
    # The event loop waits this long for the interpreter whenever a thread is busy with a batch.
    sys.setswitchinterval(0.0005)
    # Parsing an integer takes quadratic time, and holds the interpreter throughout.
    sys.set_int_max_str_digits(sys.int_info.str_digits_check_threshold)
    # Numba leaves many objects behind, and a full collection would pause to look at them all.
    gc.collect()
    gc.freeze()


def _announce(options: Options, live: LiveModel, port: int) -> None:
    host = f"[{options.host}]" if ":" in options.host else options.host
    notify(f"Serving {options.model} at http://{host}:{port}/ (Ctrl+C stops it)")
    if not live.takes_feedback:
        notify(f"Feedback is off: cannot create {options.feedback_file}. Give --feedback FILE.")
        return
    notify(f"Feedback is kept in {options.feedback_file}: {live.served.corrections:,} in force.")
    if refused := live.served.refused:
        notify(f"This model cannot learn {len(refused):,} of them; GET /model lists their ids.")


def run(options: Options) -> None:
    """Serve until interrupted. Whatever can go wrong at the start does so before any worker."""
    live = LiveModel(options)
    app = create_app(options, live)
    with _listen(options) as listener:
        port = listener.getsockname()[1]
        _announce(options, live, port)
        if options.workers == 1:
            _favour_short_requests()
            with suppress(KeyboardInterrupt):
                uvicorn.Server(uvicorn.Config(app, **_UVICORN)).run([listener])
            return
    live.close()
    del app, live
    with TemporaryDirectory(prefix="furiwake-metrics-") as folder:
        os.environ.update({SHARED_FOLDER: folder, _WORKER_OPTIONS: json.dumps(asdict(options))})
        uvicorn.run(
            f"{__name__}:worker_app",
            factory=True,
            host=options.host,
            port=port,
            workers=options.workers,
            **_UVICORN,
        )


def worker_app() -> ASGIApp:
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    app = create_app(Options(**json.loads(os.environ[_WORKER_OPTIONS])))
    _favour_short_requests()
    return app


def _stop_with_parent() -> None:
    """Workers that outlived a killed parent would keep its port from the next start."""
    if parent := multiprocessing.parent_process():
        parent.join()
        signal.raise_signal(signal.SIGTERM)


def export_feedback(options: Options, output: Path) -> int:
    """Write the corrections in force as training rows, with or without a running server."""
    source = options.feedback_file
    if not source.is_file():
        raise FuriwakeError(f"There is no feedback file {source}. Name one with --feedback.")
    with (
        closing(FeedbackStore(source)) as store,
        store.snapshot() as snapshot,
        open_writer(output, inputs=[source, options.model_file], notify=notify) as writer,
    ):
        for table in snapshot.training_rows():
            writer.write(table)
        return len(snapshot.ids())
