"""Split a notice into sentences and clauses, without its Markdown."""

import html
import re
import textwrap
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

from core.text import one_line
from notices.reader import cues

T = TypeVar("T")
TITLE_LENGTH = 180
SHORTEST_WRAPPED_LINE = 45
LONGEST_SENTENCE = 1200
"""Longer runs are cut up, which keeps every pattern's cost linear in the notice."""

_PUNCTUATION = str.maketrans({"‘": "'", "’": "'", "“": '"', "”": '"', "‐": "-", "‑": "-", "−": "-"})
_FRONT_MATTER = re.compile(r"\A---\s*\n(.{0,4000}?)\n---\s*\n", re.S)
_TITLE_FIELD = re.compile(r"^(?:title|subject):[ \t]*(.+)$", re.I | re.M)
_MARKUP = (
    (
        re.compile(
            r"!\[[^\[\]\n]{0,300}\]\([^()\s]{0,2000}\)|<!--[^<>]{0,500}-->|</?[a-z]{1,10}(?:\s[^<>@]{0,500})?/?>"
        ),
        "",
    ),
    (re.compile(r"\[([^\[\]]{0,300})\]\([^()\s]{0,2000}\)"), r"\1"),
    (re.compile(r"\\(?=[^\w\s])|[*`]+|(?<![^\W_])_{1,3}|_{1,3}(?![^\W_])"), ""),
)
_QUOTE_MARKS = re.compile(r"^\s*(?:>\s?)+")
_ITEM = re.compile(r"(?:(?:[-*+•·]|\d{1,2}[.)])\s+|•)+")
_LABEL = re.compile(r"\**[A-Z][\w ()/-]{1,30}:")
_SENTENCE_END = re.compile(r"(?<=[.!?])[\"')]?\s+(?=[\"(@]?[A-Z0-9]|[@a-z]\S{0,30}[-/]\S{0,10}\d)")
_ABBREVIATION = re.compile(
    r"\b(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|inc|ltd|approx|vs|e\.g|i\.e|[ap]\.m|u\.s)\.$", re.I
)
_CLAUSE_BREAK = re.compile(
    r";|\s[-–—]\s(?=\D)|—|\((?=no|but|except)|\)"
    r"|,?\s(?:but|while|whereas|although|though|however)\b"
    r"|(?:,|,?\sand)\s(?=(?:no|not|neither|none|unlike|except|did not|does not|was not|were not)\b)"
    r"|\s(?=unlike|except|other than|apart from|rather than)"
    r"|,\sand\s(?=we\b|there\b|all other\b|other\b|[^,]{1,60}\s(?:was|were|is|are)\s(?:not|un))",
    re.I,
)


@dataclass(frozen=True)
class Sentence:
    text: str
    lead_in: str = ""
    """The heading, or the line ending in a colon, that introduces this one."""
    is_title: bool = False

    @cached_property
    def clauses(self) -> list[str]:
        return [clause for clause in _CLAUSE_BREAK.split(self.text) if clause.strip()]

    @cached_property
    def affirmed(self) -> str:
        """The sentence without what it denies or merely asks."""
        if self.text.endswith("?") or cues.DENIAL.search(self.lead_in):
            return ""
        return "; ".join(clause for clause in self.clauses if not cues.DENIAL.search(clause))

    @cached_property
    def states_impact(self) -> bool:
        return bool(self.affirmed and cues.IMPACT.search(f"{self.lead_in} {self.affirmed}"))


@dataclass(frozen=True)
class Document:
    title: str
    sentences: list[Sentence]
    text: str


@dataclass(frozen=True)
class Finding(Generic[T]):
    value: T
    sentences: tuple[Sentence, ...] = ()
    note: str = ""

    @property
    def quotes(self) -> list[str]:
        return list(dict.fromkeys(sentence.text for sentence in self.sentences))[:4]


def split(text: str) -> Document:
    text = unicodedata.normalize("NFKC", text).translate(_PUNCTUATION)
    front = _FRONT_MATTER.match(text)
    body = text[front.end() :] if front else text
    blocks = list(_blocks(body))
    stated = _TITLE_FIELD.search(front[1] if front else body[:1000])
    headings = (block for kind, block in blocks[:8] if kind == "heading")
    title = _plain(stated[1]).strip("\"'") if stated else next(headings, blocks[0][1] if blocks else "")

    sentences = [Sentence(title[:LONGEST_SENTENCE], is_title=True)] if stated and front else []
    lead_in = ""
    for kind, block in blocks:
        if kind == "heading":
            lead_in = ""
        parts = list(_sentences(block))
        sentences += [Sentence(part, lead_in, is_title=block == title and len(parts) == 1) for part in parts]
        if block.endswith(":") or (
            kind == "heading" and block != title and cues.LIST_HEADING.fullmatch(block)
        ):
            lead_in = parts[-1][-200:]
        elif kind == "text" and not (lead_in and len(block) < 60):
            lead_in = ""
    first_sentence = next(_sentences(title), "") if len(title) > TITLE_LENGTH else title
    return Document(textwrap.shorten(first_sentence, TITLE_LENGTH, placeholder="…"), sentences, text)


def _plain(text: str) -> str:
    for pattern, replacement in _MARKUP:
        text = pattern.sub(replacement, text)
    return one_line(html.unescape(text))


def _blocks(text: str) -> Iterator[tuple[str, str]]:
    """Headings, list items and paragraphs, with hard-wrapped lines joined again."""
    kind, lines = "text", list[str]()
    for raw in [*text.split("\n"), ""]:
        line = _QUOTE_MARKS.sub("", raw).strip()
        item = _ITEM.match(line)
        opens = "heading" if re.match(r"#+\s", line) else "item" if item or line.startswith("|") else "text"
        if lines and not (line and opens == "text" and kind != "heading" and _continues(lines[-1], line)):
            if block := _plain(" ".join(lines)):
                yield kind, block
            lines = []
        if line:
            kind = kind if lines else opens
            lines.append(
                line[item.end() :] if item else line.lstrip("#|").rstrip("|") if opens != "text" else line
            )


def _continues(previous: str, line: str) -> bool:
    if _LABEL.match(line) or previous.endswith("|"):
        return False
    if previous.endswith(":"):
        return line[0].islower() and len(line) > 40
    return line[0].islower() or len(previous) >= SHORTEST_WRAPPED_LINE


def _sentences(block: str) -> Iterator[str]:
    start = 0
    for match in [*_SENTENCE_END.finditer(block), None]:
        if match and _ABBREVIATION.search(block[max(start, match.start() - 8) : match.start()]):
            continue
        end = match.end() if match else len(block)
        sentence, start = block[start:end].strip(), end
        if len(sentence) <= LONGEST_SENTENCE:
            yield from filter(None, [sentence])
        else:
            yield from textwrap.wrap(sentence, LONGEST_SENTENCE, break_on_hyphens=False)
