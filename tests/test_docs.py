"""Every example in the docs runs, in order, in an empty folder, and every link leads somewhere."""

import re
import shlex

import matplotlib.pyplot as plt
import pytest
from typer.testing import CliRunner

from shapewright._cli import app
from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def commands(block):
    lines = block.replace("\\\n", " ").splitlines()
    found = (re.search(r"(?:^|/bin/)shapewright (.*)", line) for line in lines)
    return [shlex.split(match[1], comments=True) for match in found if match]


def examples(page):
    blocks = BLOCK.findall(page.read_text("utf-8"))
    return [(language, block) for language, block in blocks if language in ("python", "sh")]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page)], ids=lambda page: page.stem
)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": __name__}
    for language, block in examples(page):
        if language == "python":
            exec(compile(block, page.name, "exec"), names)
        else:
            for arguments in commands(block):
                done = CliRunner().invoke(app, arguments, catch_exceptions=False)
                assert done.exit_code == 0, done.output
    plt.close("all")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text("utf-8"))
    for path, fragment in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if fragment:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert fragment in [
                re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings
            ]


def test_the_checks_run_the_readme_s_test_command():
    (command,) = re.findall(r"^python3 .*pytest.*", (ROOT / "README.md").read_text("utf-8"), re.M)
    assert command in (ROOT / ".ci/run").read_text()
