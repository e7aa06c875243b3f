"""Reads the README and the pages under docs/."""

import re
from typing import NamedTuple

from toolchain import ROOT

_FENCED = re.compile(r"^```([^\n]*)\n(.*?)^```\n", re.M | re.S)


class Block(NamedTuple):
    language: str
    options: dict  # what follows the language, such as `error` or `file=name.def`
    text: str
    line: int


class Page:
    def __init__(self, path):
        self.path = path
        self.name = path.relative_to(ROOT).as_posix()
        text = path.read_text(encoding="utf-8")
        self.prose = _FENCED.sub("", text)
        self.blocks = []
        for match in _FENCED.finditer(text):
            language, *words = match[1].split() or [""]
            options = dict(word.partition("=")[::2] for word in words)
            self.blocks.append(Block(language, options, match[2], text.count("\n", 0, match.start(2)) + 1))

    def output_after(self, block):
        """The text of the next block, if that is a `text` one."""
        following = self.blocks[self.blocks.index(block) + 1 :]
        return following[0].text if following and following[0].language == "text" else None


README = Page(ROOT / "README.md")
PAGES = [README, *(Page(path) for path in sorted((ROOT / "docs").glob("*.md")))]
