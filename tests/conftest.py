import gzip
import json
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_folder():
    folder = os.environ.get("FURIWAKE_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("FURIWAKE_DATA does not name a folder of evaluation data")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def corpus(data_folder):
    """corpus("livedoor", "train") gives (texts, labels)."""

    @cache
    def read(name, part):
        with gzip.open(data_folder / name / f"{part}.jsonl.gz", "rt", encoding="utf-8") as lines:
            rows = [json.loads(line) for line in lines]
        texts = [row["text"] if "text" in row else f"{row['title']}\n{row['body']}" for row in rows]
        return texts, [row["label"] for row in rows]

    return read


@pytest.fixture(scope="session")
def cli():
    """Run the real command in a process of its own. `ok=False` expects a clean failure."""

    def run(*arguments, ok=True, stdin="", env=None, cwd=None):
        result = subprocess.run(
            [sys.executable, "-m", "furiwake", *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env={**os.environ, "PYTHONIOENCODING": "utf-8", **(env or {})},
            cwd=cwd,
        )
        assert "Traceback" not in result.stderr, result.stderr
        assert (result.returncode == 0) == ok, result.stderr
        return result

    return run


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        running = playwright.chromium.launch(executable_path=chromium)
        yield running
        running.close()
