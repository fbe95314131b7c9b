"""Get the notices out of a file: one document or mail, or each entry of a feed."""

import json
import re
from dataclasses import replace

from core.disk import MEGABYTE, check_size
from core.documents import OLDER_OFFICE_FORMATS, ZIP, document_text, is_pdf
from core.errors import Refused
from core.text import clean, decode
from notices.formats import advisories, mail, status_pages, syndication
from notices.formats.entry import Entry, Node

SIZE_LIMIT = 15 * MEGABYTE
CHARACTER_LIMIT = 1_100_000
ENTRY_LIMIT = 1000

_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*["}]|\s*\[\s*\]\s*\Z')
# What comes along when JSON is copied from a chat or an export.
_WRAPPING = re.compile(r"\A\s*(?:(?:```|//).*\n)+|```\s*\Z")
_JSON_READERS = (
    advisories.csaf,
    advisories.osv,
    status_pages.statuspage,
    status_pages.google_cloud,
    status_pages.status_io,
)


def read_entries(content: bytes) -> list[Entry]:
    """A feed may have none."""
    check_size(len(content), limit=SIZE_LIMIT)
    entries = _entries(content)
    if len(entries) > ENTRY_LIMIT:
        raise Refused(f"The feed has more than the limit of {ENTRY_LIMIT:,} entries.")
    if any(len(entry.text) > CHARACTER_LIMIT for entry in entries):
        raise Refused(f"The notice is longer than the limit of {CHARACTER_LIMIT:,} characters.")
    return _joined([replace(entry, text=clean(entry.text).strip()) for entry in entries])


def _entries(content: bytes) -> list[Entry]:
    if content.startswith((ZIP, *OLDER_OFFICE_FORMATS)):
        raise Refused(
            "Office files and archives cannot be read as notices. Paste the text, or save it as PDF."
        )
    if mail.is_mail(content):
        return [_document(mail.text_of(content))]
    if not is_pdf(content):
        text = decode(content, declared=syndication.declared_encoding(content))
        if syndication.is_feed(text):
            return syndication.read_feed(text)
        if _JSON.match(unwrapped := _WRAPPING.sub("", text)):
            return _from_json(unwrapped)
    return [_document(document_text(content))]


def _document(text: str) -> Entry:
    if not any(character.isalnum() for character in text):
        raise Refused("The notice is empty: it has no words.")
    return Entry(text)


def _from_json(text: str) -> list[Entry]:
    try:
        document = Node(json.loads(text, strict=False))
    except (ValueError, RecursionError) as error:
        raise Refused(f"The JSON is damaged, and cannot be read: {error}.") from None
    for read in _JSON_READERS:
        if (entries := read(document)) is not None:
            return entries
    raise Refused(
        "This JSON is no status feed (Statuspage, incident.io, Status.io or Google Cloud), and no CSAF or "
        "OSV advisory. If it is an index of advisories, add those that it links to."
    )


def _joined(entries: list[Entry]) -> list[Entry]:
    """Entries that share an ID are one notice. Apart, each would read as a revision of the last."""
    by_key: dict[str, Entry] = {}
    for entry in entries:
        if any(character.isalnum() for character in entry.text):
            first = by_key.setdefault(entry.key or entry.text, entry)
            if entry.text not in first.text:
                by_key[entry.key] = replace(first, text=f"{first.text}\n\n{entry.text}")
    return list(by_key.values())
