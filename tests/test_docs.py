import re
from pathlib import Path
from urllib.parse import unquote

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text(page):
    return page.read_text(encoding="utf-8")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", text(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_and_picture_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", text(page)):
        target = page.parent / unquote(path) if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in text(PAGES[0])] == []


def test_every_module_that_the_architecture_page_names_exists():
    paths = re.findall(r"`([\w/]+(?:/|\.py))`", text(ROOT / "docs" / "architecture.md"))
    assert [path for path in paths if not (ROOT / "harbour_tui" / path).exists() and not (ROOT / path).exists()] == []


def test_the_manual_stays_short():
    assert sum(len(text(page).split()) for page in PAGES) <= 34_500


def test_ci_runs_the_readmes_test_command():
    [command] = [line for line in text(PAGES[0]).splitlines() if "bin/pytest" in line]
    assert command in text(ROOT / ".ci" / "run").splitlines()
