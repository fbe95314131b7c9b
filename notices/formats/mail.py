"""A mail's words, with those of the attachments that can be read."""

import email
import email.policy
import re
from email.message import MIMEPart

from core.documents import from_html, from_pdf, is_pdf
from core.errors import Refused
from core.text import decode

_MAIL_HEADERS = re.compile(rb"^(MIME-Version|Content-Type|Message-ID|Received|Return-Path):", re.I | re.M)


def is_mail(content: bytes) -> bool:
    head = re.split(rb"\r?\n\r?\n", content[:50_000], maxsplit=1)[0]
    return bool(re.match(rb"From |[\w-]+:", head) and _MAIL_HEADERS.search(head))


def text_of(content: bytes) -> str:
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
        if isinstance(payload, bytes) and is_pdf(payload):
            return [from_pdf(payload)]
        if isinstance(payload, bytes) and part.get_content_type() in ("text/plain", "text/html"):
            text = decode(payload, declared=part.get_content_charset())
            return [from_html(text) if part.get_content_subtype() == "html" else text]
    except Refused:
        pass
    return [f"[An attachment was not read: {part.get_filename() or part.get_content_type()}]"]
