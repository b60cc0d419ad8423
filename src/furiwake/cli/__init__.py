"""The command line. Commands import the library in their bodies, so `--help` stays quick."""

import io
import os
import sys

from furiwake.errors import FuriwakeError
from furiwake.terminal import notify


def main() -> None:
    """Run a command, turning anything that the user can fix into one plain message."""
    from furiwake.cli.commands import app

    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = sys.stdout.encoding if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        try:
            app(prog_name="furiwake")
        except SystemExit as leaving:
            if not isinstance(leaving.__context__, BrokenPipeError):  # Typer calls that a failure.
                raise
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        # The reader has what it wants; keep the interpreter's last flush quiet too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (FuriwakeError, OSError) as error:
        notify(f"Error: {error}")
        sys.exit(1)
    except MemoryError:
        notify("Error: Out of memory. Use fewer labels, or a machine with more memory.")
        sys.exit(1)
