"""The examples in the docs run, and their links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig

import pytest
from samples import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
EXAMPLE = re.compile(r"^```(sh|python)\n(.*?)^```", re.DOTALL | re.MULTILINE)
INSTALL = re.compile(r"^python3 -m venv .* pip install \S+ \S+ && ", re.MULTILINE)


def examples(page, language):
    return [code for kind, code in EXAMPLE.findall(page.read_text("utf-8")) if kind == language]


@pytest.mark.skipif(not shutil.which("bash"), reason="bash is not on PATH")
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if EXAMPLE.search(page.read_text("utf-8"))],
    ids=lambda p: p.name,
)
def test_examples_run(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    commands = [INSTALL.sub("", code) for code in examples(page, "sh") if "pytest" not in code]
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    (tmp_path / "page.py").write_text("\n".join(examples(page, "python")), "utf-8")
    for command in (
        ["bash", "-eo", "pipefail", "-c", "".join(commands)],
        [sys.executable, "page.py"],
    ):
        result = subprocess.run(
            command, cwd=tmp_path, env={**os.environ, "PATH": path}, capture_output=True
        )
        assert result.returncode == 0, result.stderr.decode()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), anchor
