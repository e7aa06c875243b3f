"""Every relative link leads to a file, and to a heading if it names one."""

import re

import pytest
from pages import PAGES, README, Page


def links(page):
    prose = re.sub(r"`[^`\n]*`", "", page.prose)
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", prose) if "://" not in link]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.prose, re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def is_sound(page, link):
    name, _, anchor = link.partition("#")
    path = (page.path.parent / name).resolve() if name else page.path
    return path.exists() and (not anchor or anchor in anchors(Page(path)))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    assert [link for link in links(page) if not is_sound(page, link)] == []


def test_the_readme_leads_to_every_page():
    assert {page.name for page in PAGES} - {README.name, *links(README)} == set()
