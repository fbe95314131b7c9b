"""The register's spreadsheet: its columns, and what their cells mean."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from itertools import product
from math import prod
from typing import Any

from core.errors import Refused
from core.tabular import cells
from core.tabular.reader import Column, Row, read_table
from core.text import fold, one_line, split_list
from core.times import ends_before_start

ROW_LIMIT = 25_000
NAME_LIMIT = 200
FLOWS_IN_A_ROW_LIMIT = 50

FEATURE = Column("feature", "Feature", ("Feature name",))
COLUMNS = (
    FEATURE,
    Column("owner", "Owner"),
    Column("purpose", "Purpose"),
    Column("legal_entity", "Legal entity"),
    Column("provider", "Provider", ("Providers", "Vendor")),
    Column("service", "Service"),
    Column("model", "Model", ("Models",)),
    Column("categories", "Data sent", ("Data categories",)),
    Column("people", "People", ("Data subjects",)),
    Column("role", "Our role", ("Role",)),
    Column("region", "Region"),
    Column("starts_on", "From", ("Start", "Start date")),
    Column("ends_on", "To", ("End", "End date", "Until")),
    Column("longest_prompt", "Longest prompt (tokens)", ("Longest prompt",)),
    Column("subprocessors", "Subprocessors"),
)
HEADINGS = {column.key: column.heading for column in COLUMNS}
ROLES = {
    "controller": "controller",
    "data controller": "controller",
    "joint controller": "controller",
    "processor": "processor",
    "data processor": "processor",
    "sub processor": "processor",
    "subprocessor": "processor",
}
TOTALS = {"total", "totals", "subtotal", "grand total", "sum"}
STILL_RUNNING = {"ongoing", "present", "current", "open", "now", "still running"}


@dataclass(frozen=True, eq=False)
class Entry:
    """One flow period as a row or a form gives it, under the keys of `COLUMNS`."""

    label: str
    values: dict[str, Any]


@dataclass
class Sheet:
    entries: list[Entry] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def read_register(content: bytes, *, date_order: cells.DateOrder | None = None) -> Sheet:
    table = read_table(content, COLUMNS, required=FEATURE, row_limit=ROW_LIMIT)
    order = date_order or cells.settle_date_order(
        row.cells.get(key, "") for row in table.rows for key in ("starts_on", "ends_on")
    )
    readers: dict[str, Callable[[str], object]] = {
        "feature": _feature,
        "purpose": str,
        "provider": _names,
        "model": _names,
        "categories": _names,
        "people": _names,
        "subprocessors": _names,
        "role": _role,
        "starts_on": lambda cell: _date(cell, order),
        "ends_on": lambda cell: None if fold(cell) in STILL_RUNNING else _date(cell, order),
        "longest_prompt": _tokens,
    }
    sheet = Sheet(warnings=table.warnings, errors=table.errors)
    for row in table.rows:
        _add_row(sheet, row, readers)
        if len(sheet.entries) > ROW_LIMIT:
            raise Refused(f"The file has more than the limit of {ROW_LIMIT:,} flows.")
    if not table.rows and not table.errors:
        sheet.warnings.append("The file has headings but no rows.")
    sheet.errors.sort(key=lambda error: int(re.findall(r"\d+", error)[0]))
    return sheet


def _add_row(sheet: Sheet, row: Row, readers: dict[str, Callable[[str], object]]) -> None:
    if fold(row.cells["feature"]) in TOTALS and not row.cells.get("provider"):
        sheet.warnings.append(f"Row {row.number} holds totals, and was left out.")
        return
    values: dict[str, Any] = {}
    for key, cell in row.cells.items():
        try:
            values[key] = readers.get(key, _name)(cell)
        except Refused as refusal:
            sheet.errors.append(f"Row {row.number}, {HEADINGS[key]}: {refusal}")
    if len(values) < len(row.cells):
        return
    if ends_before_start(values.get("starts_on"), values.get("ends_on")):
        sheet.errors.append(f"Row {row.number}, To: the flow ends before it starts.")
        return
    # Several providers or models in a cell are several flows.
    several = {key: values[key] or ("",) for key in ("provider", "model") if key in values}
    if prod(map(len, several.values())) > FLOWS_IN_A_ROW_LIMIT:
        sheet.errors.append(f"Row {row.number} makes more than the limit of {FLOWS_IN_A_ROW_LIMIT} flows.")
        return
    for choice in product(*several.values()):
        sheet.entries.append(Entry(f"Row {row.number}", values | dict(zip(several, choice, strict=True))))


def _within_limit(name: str) -> str:
    if len(name) > NAME_LIMIT:
        raise Refused(f"“{name[:40]}…” is longer than {NAME_LIMIT} characters.")
    return name


def _feature(cell: str) -> str:
    if not cell:
        raise Refused("it is empty, and every row needs a feature.")
    return _within_limit(one_line(cell))


def _name(cell: str) -> str:
    return _within_limit(cells.known(cell))


def _names(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, map(_name, split_list(cell))))


def _role(cell: str) -> str:
    role = fold(cells.known(cell))
    # An unknown role raises the duties of both.
    if not role or role == "both" or {"controller", "processor"} <= set(role.split()):
        return ""
    if role not in ROLES:
        raise Refused(f"“{cell[:60]}” is neither Controller nor Processor.")
    return ROLES[role]


def _date(cell: str, order: cells.DateOrder | None) -> date | None:
    return cells.read_date(cell, order) if cells.known(cell) else None


def _tokens(cell: str) -> int | None:
    return cells.read_whole_number(re.sub(r"(?i)tokens?$", "", cell)) if cells.known(cell) else None
