from contextlib import chdir

import pytest
from typer.testing import CliRunner

from furiwake.cli.commands import app


@pytest.fixture(scope="session")
def command():
    """Run a command in this process, which spares the start-up of `cli`. Errors are raised."""

    def run(*arguments, stdin="", cwd="."):
        with chdir(cwd):
            result = CliRunner().invoke(app, [*map(str, arguments)], stdin, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result

    return run
