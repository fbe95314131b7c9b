"""Find a table in a file as people really save it, and its columns by name."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from core.disk import MEGABYTE, check_size
from core.errors import Refused
from core.text import decode, fold

SIZE_LIMIT = 50 * MEGABYTE
SEPARATORS = ",;\t|"
LINES_ABOVE_HEADER = 50
# Excel's hint at the separator, and the fence around a table that was copied from Markdown.
_NOT_PART_OF_TABLE = re.compile(r"\Asep=.$|^```\w*$", re.M)
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class Column:
    key: str
    heading: str
    synonyms: tuple[str, ...] = ()


@dataclass(frozen=True)
class Row:
    number: int
    """As a spreadsheet shows it: the file's first row is 1."""
    cells: dict[str, str]


@dataclass
class Table:
    keys: set[str]
    rows: list[Row] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def read_table(content: bytes, columns: Sequence[Column], *, required: Column, row_limit: int) -> Table:
    check_size(len(content), limit=SIZE_LIMIT)
    if content.startswith(WORKBOOK_SIGNATURES):
        raise Refused("This is a workbook or an archive. Save the sheet as CSV, and import that.")
    text = _NOT_PART_OF_TABLE.sub("", decode(content))
    if not text.strip():
        raise Refused("The file is empty.")
    known = {_squeeze(name): column.key for column in columns for name in (column.heading, *column.synonyms)}
    separator, header_number, header = _find_header(text, known, required)
    positions = _positions(header, known)
    table = Table(keys=set(positions))
    if unknown := [heading for heading in header if heading and _squeeze(heading) not in known]:
        table.warnings.append(f"These columns are not known, and were left out: {', '.join(unknown)}.")

    width = max(index for index, heading in enumerate(header) if heading) + 1
    short_rows = []
    for number, cells in _rows(text, separator, start=header_number):
        if not any(cells) or cells == header:
            continue
        if len(table.rows) + len(table.errors) >= row_limit:
            raise Refused(f"The file has more than the limit of {row_limit:,} rows.")
        if any(cells[width:]):
            table.errors.append(
                f"Row {number} has more cells than the {width} headings. Put quotes around text that "
                f"holds “{separator}”."
            )
        elif len(cells) * 2 < width:
            table.errors.append(f"Row {number} is cut short: it has {len(cells)} of {width} cells.")
        else:
            if len(cells) < width:
                short_rows.append(str(number))
                cells += [""] * (width - len(cells))
            table.rows.append(Row(number, {key: cells[index] for key, index in positions.items()}))
    if short_rows:
        table.warnings.append(f"Missing last cells were read as blank in rows {', '.join(short_rows[:20])}.")
    return table


def _squeeze(heading: str) -> str:
    return fold(heading).replace(" ", "")


def _find_header(text: str, known: dict[str, str], required: Column) -> tuple[str, int, list[str]]:
    """The separator and the row that yield the most known headings."""
    best, most = None, 0
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(text[:100_000]), delimiter=separator, skipinitialspace=True)
        for number, cells in enumerate(islice(reader, LINES_ABOVE_HEADER), start=1):
            keys = {known.get(_squeeze(cell)) for cell in cells} - {None}
            if required.key in keys and len(keys) > most:
                best, most = (separator, number, [cell.strip() for cell in cells]), len(keys)
    if best is None:
        raise Refused(f"No row near the top has the heading “{required.heading}”, which is required.")
    return best


def _positions(header: list[str], known: dict[str, str]) -> dict[str, int]:
    positions: dict[str, int] = {}
    for index, heading in enumerate(header):
        if key := known.get(_squeeze(heading)):
            if key in positions:
                raise Refused(
                    f"The columns “{header[positions[key]]}” and “{heading}” mean the same. Keep one."
                )
            positions[key] = index
    return positions


def _rows(text: str, separator: str, *, start: int) -> Iterator[tuple[int, list[str]]]:
    # The added cell comes out as a row of its own unless a quotation mark was left open.
    end = "\x00"
    reader = csv.reader(io.StringIO(f"{text}\n{end}"), delimiter=separator, skipinitialspace=True)
    number = 0
    try:
        for number, cells in enumerate(reader, start=1):
            if cells == [end]:
                return
            if cells and cells[-1].endswith(end):
                raise Refused(f"Row {number} opens a quotation mark that is never closed.")
            if number > start:
                yield number, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise Refused(f"Row {number + 1} cannot be read: is a quotation mark left open? ({error})") from error
