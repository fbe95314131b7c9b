"""Get a notice's words out of the file that it came in: text, Markdown, HTML, mail or PDF."""

import email
import email.policy
import io
import re
from email.message import MIMEPart
from html.parser import HTMLParser

from core.disk import MEGABYTE, check_size
from core.errors import Refused
from core.text import clean, decode

SIZE_LIMIT = 10 * MEGABYTE
CHARACTER_LIMIT = 1_100_000
PAGE_LIMIT = 200

_HTML = re.compile(
    r"<!doctype html|<(html|body|head)[\s>]|\A\s*<(div|p|h[1-6]|article|table|section)[\s>]", re.I
)
_FEED = re.compile(r'\s*(<\?xml[^>]*>\s*)?<(rss|feed|rdf:RDF)[\s>]|\s*(\[\s*)?\{\s*"')
_MAIL_HEADERS = re.compile(rb"^(MIME-Version|Content-Type|Message-ID|Received|Return-Path):", re.I | re.M)
_CHARSET = re.compile(rb"<meta[^>]{0,200}charset=[\"']?([\w-]+)", re.I)


def extract_text(content: bytes) -> str:
    check_size(len(content), limit=SIZE_LIMIT)
    if b"%PDF-" in content[:16]:
        text = _from_pdf(content)
    elif content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")):
        raise Refused(
            "Office files and archives cannot be read as notices. Paste the text, or save it as PDF."
        )
    elif _is_mail(content):
        text = _from_mail(content)
    else:
        text = _from_text(content)
    text = clean(text).strip()
    if not any(character.isalnum() for character in text):
        raise Refused("The notice is empty: it has no words.")
    if len(text) > CHARACTER_LIMIT:
        raise Refused(f"The notice is longer than the limit of {CHARACTER_LIMIT:,} characters.")
    return text


def _from_text(content: bytes) -> str:
    charset = _CHARSET.search(content[:4000])
    text = decode(content, declared=charset[1].decode() if charset else None)
    if _FEED.match(text):
        raise Refused("This is a feed or a JSON document, not one notice. Paste the text of the entry.")
    return _from_html(text) if _HTML.search(text[:2000]) else text


def _from_pdf(content: bytes) -> str:
    from pypdf import PdfReader
    from pypdf.errors import FileNotDecryptedError

    try:
        pages = PdfReader(io.BytesIO(content)).pages
        if len(pages) > PAGE_LIMIT:
            raise Refused(f"The PDF has more than the limit of {PAGE_LIMIT} pages.")
        text = "\n".join(page.extract_text() for page in pages)
    except Refused:
        raise
    except FileNotDecryptedError:
        raise Refused("The PDF is protected by a password. Paste its text instead.") from None
    except Exception as error:  # pypdf raises many kinds on a damaged file.
        raise Refused("The PDF is damaged and cannot be read. Paste its text instead.") from error
    if not text.strip():
        raise Refused("The PDF holds no text, so it may be a scan. Type or paste its text instead.")
    return text


def _is_mail(content: bytes) -> bool:
    head = re.split(rb"\r?\n\r?\n", content[:50_000], maxsplit=1)[0]
    return bool(re.match(rb"From |[\w-]+:", head) and _MAIL_HEADERS.search(head))


def _from_mail(content: bytes) -> str:
    try:
        message = email.message_from_bytes(content, policy=email.policy.default)
        heading = [f"{name}: {message[name]}" for name in ("Subject", "From", "Date") if message[name]]
        return "\n\n".join(["\n".join(heading), *_mail_parts(message)])
    except (ValueError, LookupError, AttributeError, RecursionError) as error:
        raise Refused("The mail is damaged and cannot be read. Paste its text instead.") from error


def _mail_parts(part: MIMEPart) -> list[str]:
    if part.get_content_type() == "multipart/alternative" and (body := part.get_body(("plain", "html"))):
        return _mail_parts(body)
    if part.is_multipart():
        return [
            text for child in part.get_payload() if isinstance(child, MIMEPart) for text in _mail_parts(child)
        ]
    payload = part.get_payload(decode=True)
    try:
        if isinstance(payload, bytes) and payload.startswith(b"%PDF-"):
            return [_from_pdf(payload)]
        if isinstance(payload, bytes) and part.get_content_type() in ("text/plain", "text/html"):
            text = decode(payload, declared=part.get_content_charset())
            return [_from_html(text) if part.get_content_subtype() == "html" else text]
    except Refused:
        pass
    return [f"[An attachment was not read: {part.get_filename() or part.get_content_type()}]"]


class _VisibleText(HTMLParser):
    HIDDEN = {"script", "style", "template", "svg", "nav"}
    BLOCKS = {
        "p",
        "div",
        "tr",
        "ul",
        "ol",
        "table",
        "section",
        "article",
        "header",
        "footer",
        "blockquote",
        "pre",
    }
    HEADINGS = {"title", "h1", "h2", "h3", "h4", "h5", "h6"}
    OPENINGS = {"li": "\n- ", "br": "\n", "td": " | ", "th": " | ", "dt": "\n\n", "dd": " "}

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.hidden_by: str | None = None

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in self.HIDDEN:
            self.hidden_by = self.hidden_by or tag
        elif not self.hidden_by:
            block = "\n\n# " if tag in self.HEADINGS else "\n\n" if tag in self.BLOCKS else ""
            self.pieces.append(self.OPENINGS.get(tag, block))

    def handle_endtag(self, tag: str) -> None:
        if tag == self.hidden_by:
            self.hidden_by = None
        elif tag in self.BLOCKS | self.HEADINGS:
            self.pieces.append("\n\n")

    def handle_data(self, data: str) -> None:
        if not self.hidden_by:
            self.pieces.append(re.sub(r"\s+", " ", data))


def _from_html(html: str) -> str:
    parser = _VisibleText()
    parser.feed(html)
    parser.close()
    lines = (line.strip() for line in "".join(parser.pieces).split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines))
