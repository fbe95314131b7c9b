"""Every table in a file: HTML, Markdown, a spreadsheet, or text copied from a page."""

import html
import re
from collections.abc import Callable, Sequence
from html.parser import HTMLParser
from typing import NamedTuple

from core.disk import MEGABYTE, check_size
from core.documents import is_pdf
from core.errors import Refused
from core.tabular import workbook
from core.tabular.reader import fill_merged, read_sheets, unescaped
from core.text import clean, decode, one_line

SIZE_LIMIT = 5 * MEGABYTE
ROW_LIMIT = 10_000
LONGEST_SPAN = 100

Table = list[list[str]]


class Page(NamedTuple):
    tables: list[Table]
    list_items: Sequence[str] = ()
    """Outside any table. They may name companies, but cannot be told from other lists."""


_LINK = re.compile(r"!?\[([^\[\]]{0,300})\]\([^()\s]{0,500}\)")
_LINE_BREAK = re.compile(r"<br ?/?>", re.I)
_DECORATION = re.compile(
    r"<sup>[^<]{0,20}</sup>|</?[a-z][^<>]{0,300}>|\\?\*|\[\^?\d\]|\(opens in a new \w+\)"
)
_BULLET = re.compile(r"^ {0,3}[-*+] ([\w*\[].{0,300})", re.M)
_RULE = re.compile(r"^ {0,9}\|? {0,9}:?-{2,}:? {0,9}\|[-:| ]*$", re.M)


def tables_in(content: bytes, *, known_headings: Callable[[list[str]], int]) -> Page:
    check_size(len(content), limit=SIZE_LIMIT)
    if is_pdf(content):
        raise Refused("A PDF's table cannot be read reliably. Copy it into a spreadsheet, and import that.")
    if not content.startswith(workbook.SIGNATURES):
        text = decode(content)
        page = _html_page(text)
        if tables := [*page.tables, *_markdown_tables(text)]:
            return Page(tables, [*page.list_items, *map(plain, _BULLET.findall(text))])
        if text.lstrip().startswith("<"):
            raise Refused("The page holds no table. Copy the list from your browser, and paste it instead.")
    sheets = read_sheets(content, known_headings=known_headings, row_limit=ROW_LIMIT)
    for sheet in sheets:
        fill_merged(sheet)
    visible = (_whole_lines(sheet.rows, sheet.separator) for sheet in sheets if not sheet.is_hidden)
    return Page([[list(map(unescaped, cells)) for cells in table] for table in visible])


def plain(cell: str) -> str:
    """Without links, emphasis or footnote marks."""
    return one_line(clean(html.unescape(_DECORATION.sub("", _LINK.sub(r"\1", cell.replace("\n", "; "))))))


def _whole_lines(rows: dict[int, list[str]], separator: str) -> Table:
    """Under a single heading, the comma in "Acme, Inc." is part of the name."""
    table = list(rows.values())
    is_one_column = table and len(table[0]) == 1 and not any(len(cells) > 2 for cells in table)
    if separator == "," and is_one_column and any(len(cells) == 1 for cells in table[1:]):
        return [[", ".join(cells)] for cells in table]
    return table


def _markdown_tables(text: str) -> list[Table]:
    tables = []
    for block in re.split(r"\n[ \t]*\n|\n(?=#)", text):
        if _RULE.search(block):
            lines = (line.strip() for line in block.split("\n") if "|" in line and not _RULE.match(line))
            rows = (re.split(r"(?<!\\)\|", line.removeprefix("|").removesuffix("|")) for line in lines)
            tables.append([cells for row in rows if any(cells := list(map(_markdown_cell, row)))])
    return tables


def _markdown_cell(cell: str) -> str:
    lines = _LINE_BREAK.split(cell.replace("\\|", "|"))
    return "\n".join(filter(None, map(plain, lines)))


class _TableParser(HTMLParser):
    BREAKS = {"br", "p", "li", "div"}
    HIDDEN = {"script", "style", "sup", "svg"}

    def __init__(self) -> None:
        super().__init__()
        self.tables: list[Table] = []
        self.spans: dict[int, int] = {}
        """By column, how many more rows the cell above covers."""
        self.list_items: list[str] = []
        self.in_cell = self.in_item = self.in_link = self.is_hidden = self.is_wide = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "table":
            self.drop_title()
            self.tables.append([])
            self.spans, self.in_cell = {}, False
        elif tag == "tr" and self.tables:
            self.drop_title()
            self.tables[-1].append([])
            self.in_cell = False
        elif tag in ("td", "th") and self.tables and self.tables[-1]:
            self._open_cell(dict(attrs).get("rowspan") or "")
            self.is_wide = self.is_wide or dict(attrs).get("colspan", "1") != "1"
        elif tag in self.BREAKS and self.in_cell:
            self.tables[-1][-1][-1] += "\n"
        elif tag == "li":
            self.list_items.append("")
            self.in_item = True
        self.in_link = self.in_link or tag == "a"
        self.is_hidden = self.is_hidden or tag in self.HIDDEN

    def drop_title(self) -> None:
        """A row that is one wide cell heads a section."""
        if self.is_wide and len(self.tables[-1][-1]) == 1:
            self.tables[-1].pop()
        self.is_wide = False

    def _open_cell(self, rowspan: str) -> None:
        *above, row = self.tables[-1][-2:]
        while self.spans.get(len(row)):
            self.spans[len(row)] -= 1
            row.append("".join(above[0][len(row) : len(row) + 1]) if above else "")
        if rowspan.isdecimal() and len(rowspan) < 4:
            self.spans[len(row)] = max(0, min(int(rowspan), LONGEST_SPAN) - 1)
        row.append("")
        self.in_cell = True

    def handle_endtag(self, tag: str) -> None:
        self.in_cell = self.in_cell and tag not in ("td", "th", "tr", "table")
        self.in_item = self.in_item and tag not in ("li", "ul", "ol")
        self.in_link = self.in_link and tag != "a"
        self.is_hidden = self.is_hidden and tag not in self.HIDDEN

    def handle_data(self, data: str) -> None:
        if self.in_cell and not self.is_hidden:
            self.tables[-1][-1][-1] += re.sub(r"\s+", " ", data)
        elif self.in_item and not self.in_link and not self.is_hidden:
            self.list_items[-1] += data


def _html_page(text: str) -> Page:
    if not re.search(r"<table\b", text, re.I):
        return Page([])
    parser = _TableParser()
    parser.feed(text)
    parser.close()
    parser.drop_title()
    tables = [[list(map(_tidy, row)) for row in table if row] for table in parser.tables if any(table)]
    return Page(tables, list(filter(None, map(one_line, parser.list_items))))


def _tidy(cell: str) -> str:
    return "\n".join(filter(None, map(one_line, clean(cell).split("\n"))))
