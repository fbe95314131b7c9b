"""The three files that lead to CSAF advisories: provider metadata, a ROLIE feed and `changes.csv`."""

import csv
import json
import re
from datetime import datetime
from typing import NamedTuple

from notices.formats.entry import Node

_CHANGE = re.compile(r'"?[^\s",]+\.json"?, ?"?\d{4}-\d\d-\d\d[T ]')
_MARKS = re.compile(r'"(?:feed|distributions)"\s*:')


class Listed(NamedTuple):
    link: str
    updated_at: datetime | None


class Index(NamedTuple):
    advisories: list[Listed]
    indexes: list[str]


def read_index(text: str) -> Index | None:
    if _CHANGE.match(text.lstrip()):
        rows = csv.reader(line[:2000] for line in text.splitlines() if _CHANGE.match(line))
        return Index([Listed(row[0], Node(row[1].strip('" ')).time) for row in rows if len(row) > 1], [])
    try:
        document = Node(json.loads(text) if _MARKS.search(text) else None)
    except (ValueError, RecursionError):
        return None
    if document["feed"].has("entry"):
        return Index([_listed(one) for one in document["feed"]["entry"]], [])
    if document.has("distributions", "publisher"):
        return Index([], [link for one in document["distributions"] for link in _indexes(one)])
    return None


def _listed(entry: Node) -> Listed:
    own = (link["href"].text for link in entry["link"] if link["rel"].text == "self")
    return Listed(entry["content"]["src"].text or next(own, ""), entry["updated"].time)


def _indexes(distribution: Node) -> list[str]:
    # Feeds with any other label need a client certificate.
    feeds = [one for one in distribution["rolie"]["feeds"] if one["tlp_label"].text in ("WHITE", "CLEAR", "")]
    folder = distribution["directory_url"].text or distribution["directory"]["url"].text
    if feeds:
        return [one["url"].text for one in feeds]
    return [f"{folder.rstrip('/')}/changes.csv"] if folder else []
