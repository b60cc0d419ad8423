"""The command line. Commands import the library in their bodies, so `--help` stays quick."""

import io
import os
import signal
import sys

from furiwake.atomic import remove_temporary
from furiwake.errors import FuriwakeError
from furiwake.terminal import notify


def _stop(number: int, _frame: object) -> None:
    """End at once, as the signal would have made us, but leave no drafts behind."""
    remove_temporary()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    os._exit(128 + number)  # A container's first process outlives its own signals.


def main() -> None:
    """Run a command, turning anything that the user can fix into one plain message."""
    from furiwake.cli.commands import app

    for number in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _stop)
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
