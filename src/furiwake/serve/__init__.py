"""A model over HTTP: a JSON API, corrections kept in SQLite, and a page for editors."""

from furiwake.errors import require_extra

require_extra("serve", "fastapi", "prometheus_client", "uvicorn")

from furiwake.serve.api import create_app  # noqa: E402
from furiwake.serve.options import Options  # noqa: E402
from furiwake.serve.running import export_feedback, run  # noqa: E402

__all__ = ["Options", "create_app", "export_feedback", "run"]
