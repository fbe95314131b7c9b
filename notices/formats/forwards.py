"""The original sender and date of a mail that was forwarded inline, in the layouts of common clients."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from typing import NamedTuple

from core.text import fold, one_line
from core.times import ZONE_HOURS
from notices.formats.entry import plausible

SEARCHED = 20_000
_LABELS = {
    "sender": "from|von|de|da|van|fra|från|od",
    "date": "date|sent|datum|gesendet|envoyé|fecha|enviado(?: el)?|data|inviato|verzonden|dato|sendt|skickat",
    "subject": "subject|betreff|objet|sujet|asunto|oggetto|onderwerp|assunto|emne|ämne|temat",
    "to": "to|an|à|pour|para|a|aan|til|till|do",
    "other": r"cc|bcc|kopie(?: \(cc\))?|copie à|reply-to|antwort an|répondre à|importance|organi[sz]ation",
}
_HEADER = re.compile(
    r"[>\s*]*(?:{})\*?\s?:\**\s*(?P<value>.*)".format("|".join(f"(?P<{k}>{v})" for k, v in _LABELS.items())),
    re.I,
)
_WROTE = re.compile(r"[>\s]*On (?P<date>.{6,60}?\d:\d\d(?: ?[AP]M)?),? (?P<sender>.{3,200}) wrote:", re.I)
ADDRESS = re.compile(r"[\w.+-]{1,64}@([\w-]{1,63}(?:\.[\w-]{1,63}){1,6})")
# How each month begins in English, German, French, Spanish, Italian, Dutch and Portuguese.
_MONTHS = (
    "jan|ene|gen",
    "fe[bv]",
    "mar|mrz|mrt|maa",
    "a[pvb]r",
    "ma[yig]|mei",
    "jun|juin|giu",
    "jul|juil|lug",
    "aug|aou|ago",
    "se[pt]",
    "o[cktu]t",
    "nov",
    "de[cz]|dic",
)
_CLOCK = re.compile(
    r"(?<!\d)(\d\d?)[:h](\d\d)(?::(\d\d))?\s*(?:([ap])\.? ?m\b\.?)?\s*"
    r"(?:\(?(?:GMT|UTC)?([+-]\d\d?):?(\d\d)?|([A-Z]{3,4})\b)?",
    re.I,
)
_NUMERIC = re.compile(r"(\d{1,4})([./-])(\d\d?)\2(\d{2,4})")


class Original(NamedTuple):
    sender: str
    subject: str = ""
    sent_at: datetime | None = None
    recipients: str = ""
    line: int = 0
    """How many lines stand before it, blank ones apart."""


def find_originals(text: str, *, zone: tzinfo, not_after: datetime | None = None) -> list[Original]:
    """The headers that are quoted in a text, from the top down."""
    lines = [line for line in text[:SEARCHED].split("\n") if line.strip("> \t")]
    found, block, start = [], dict[str, str](), 0
    for number, line in enumerate([*lines, ""]):
        header = _HEADER.fullmatch(line[:1000])
        label = next((name for name in _LABELS if header and header[name]), "")
        if block and (not label or (label == "sender" and label in block)):
            if "sender" in block and ("date" in block or "subject" in block):
                sent_at = read_time(block.get("date", ""), zone=zone, not_after=not_after)
                found.append(
                    Original(block["sender"], block.get("subject", ""), sent_at, block.get("to", ""), start)
                )
            block = {}
        if header:
            start = start if block else number
            block.setdefault(label, one_line(header["value"]))
        elif wrote := _WROTE.match(line):
            sent_at = read_time(wrote["date"], zone=zone, not_after=not_after)
            found.append(Original(one_line(wrote["sender"]), sent_at=sent_at, line=number))
    return found


def read_time(text: str, *, zone: tzinfo, not_after: datetime | None = None) -> datetime | None:
    """Where day and month could be either way round, a 12-hour clock or else recency settles it."""
    clock = _CLOCK.search(text)
    hour, minute, second = (int(part or 0) for part in clock.group(1, 2, 3)) if clock else (0, 0, 0)
    if clock and clock[4]:
        hour = hour % 12 + 12 * (clock[4].lower() == "p")
    moments = []
    for year, month, day in _days(_CLOCK.sub(" ", text)):
        try:
            moment = datetime(year, month, day, hour, minute, second, tzinfo=(clock and _zone(clock)) or zone)
        except ValueError:
            continue
        # A day allows for a zone that was guessed wrongly.
        if plausible(moment) and not (not_after and moment > not_after + timedelta(days=1)):
            moments.append(moment)
    return moments[-1] if moments and clock and clock[4] else max(moments, default=None)


def _zone(clock: re.Match[str]) -> tzinfo | None:
    if clock[5]:
        return timezone(timedelta(hours=int(clock[5]), minutes=int(f"{clock[5][0]}{clock[6] or 0}")))
    hours = ZONE_HOURS.get((clock[7] or "").lower())
    return None if hours is None else timezone(timedelta(hours=hours))


def _days(text: str) -> list[tuple[int, int, int]]:
    if numeric := _NUMERIC.search(text):
        first, second, last = map(int, numeric.group(1, 3, 4))
        if first > 31:
            return [(first, second, last)]
        year = last + 2000 if last < 100 else last
        if numeric[2] == "/":
            return [(year, second, first), (year, first, second)]
        return [(year, second, first)]
    words = fold(text).split()
    # A weekday comes first, and "mar." is Tuesday in French.
    months = [n for word in words for n, names in enumerate(_MONTHS, start=1) if re.match(names, word)]
    numbers = [int(number) for number in re.findall(r"\b[0-9]{1,4}(?=\D|$)", text)]
    return [(max(numbers), months[-1], min(numbers))] if months and len(numbers) == 2 else []
