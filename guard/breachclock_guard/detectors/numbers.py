"""Runs of digits: cards, SSNs, IPv4 addresses and phones, but not dates, versions, amounts or IDs.

A number with a telling shape counts unless its label says that it is something else. Any other counts only
if the words near it say what it is.
"""

import re
from collections.abc import Iterator

from breachclock_guard.detectors.accounts import is_card
from breachclock_guard.detectors.context import Span, is_letter, words, words_before

_RUN = re.compile(r"[0-9](?:(?:[ ().-]{0,3}+[0-9]){5,}+|[0-9]{0,2}(?:\.[0-9]{1,3}){3})")
_SHAPE = re.compile(
    r"""(?<![0-9])(?<![0-9][.-])(?:
      (?P<international>\+\(?[1-9](?:[ ().-]{0,3}[0-9]){6,15})
    | (?P<date>(?:19|20)\d\d(?P<a>[-.])[01]?\d(?P=a)[0-3]?\d | [0-3]?\d(?P<b>[-.])[0-3]?\d(?P=b)(?:19|20)\d\d)
    | (?P<ip>(?:(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)\.){3}(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d))
    | (?P<ssn>\d{3}-\d\d-\d{4})
    | (?P<card>\d{12,19}
      | \d{4}(?P<c>[ .-])(?:\d{4}(?P=c)\d{4}(?:(?P=c)\d{1,4}(?:(?P=c)\d{3})?)?|\d{6}(?P=c)\d{4,5}))
    | (?P<american>(?:(?:001|1)[ .-])?(?:\(\d{3}\)[ -]?|\d{3}[ .-])\d{3}[ .-]\d{4})
    )(?![0-9]|[.-][0-9])""",
    re.VERBOSE | re.ASCII,
)
_GROUP = re.compile("[0-9]+")
_EXTENSION = re.compile(r"(?: ?x|,? ?ext\.? ?)[0-9]{1,6}(?![0-9])", re.IGNORECASE)
_JOINED_BEFORE = re.compile(r"(?:[A-Za-z0-9][-/]|[0-9][,:.]|[$€£¥]\s?)\Z")
_JOINED_AFTER = re.compile(r"[-/:][0-9]|-[A-Za-z]*[0-9]|,[0-9]{1,3}\b|\s?[%$€£]|\s[A-Z]{3}\b|\.[a-z]{2,4}\b")
_VERSIONED = re.compile(r"(?:[A-Za-z][-/]|[=~<>]=\s?|[@^~])\Z")
_LABEL_AFTER = re.compile(
    r"[ (-]{1,3}(?:tel|phone|mobile|cell|fax|home|office|work)\b[ )]*(?:$|[,;|/\n])", re.I
)
_NOT_A_PHONE = re.compile(
    r"\d+\.\d+(?: \S+)*|(?:19|20)\d\d ?- ?(?:19|20)\d\d|\d{5}-\d{4}"
    r"|.*\d - \d.*|1[3-9]\d{8}(?:\d{3})?"
)
_DIALLED = re.compile(
    r"\(\d{2,5}\) ?\d{2,5}[ .-]?\d{2,5}(?:[ .-]\d{2,4})?|0[1-9]\d{0,3}[ .-]\d{2,8}(?:[ .-]\d{2,4}){0,3}|00[1-9]\d{0,2} [\d ]+"
)

_PHONE = words(
    "cell cellphone fax handy hotline landline mob mobil mobile msisdn ph phone phones portable tel telefon "
    "telefono telephone teléfono tél téléphone voicemail whatsapp 電話 电话"
)
_CALLING = words(
    "answer answering call called calling contact dial message messages reach reached ring sms text"
)
_SSN = words("ssn ssns social itin")
_CARD = words("card cards cc credit debit maestro pan")
_VERSION = words("build chapter clause firmware oid release rev revision section v ver version versions")
_SOMETHING_ELSE = words(
    "# account amount balance batch bytes case code count created date doi epoch id ids invoice isbn item job "
    "license licence ms nonce offset order part passport pid po policy port price ref reference routing seed "
    "serial size sku ticket time timestamp total tracking transaction ts updated vat version zip"
)
_FILLER = words("is no nr num number was")


class _Surroundings:
    def __init__(self, text: str, start: int) -> None:
        self.near = words_before(text, start, 60)
        label = next((word for word in self.near[:3] if word not in _FILLER), "")
        self.is_something_else = label in _SOMETHING_ELSE and not self.say(_PHONE | _SSN | _CARD, within=2)
        self.is_version = not _VERSION.isdisjoint(self.near[:2])

    def say(self, cues: frozenset[str], *, within: int = 12) -> bool:
        return not cues.isdisjoint(self.near[:within])


def find(text: str) -> Iterator[Span]:
    for run in _RUN.finditer(text):
        start, end = run.span()
        while start and text[start - 1] in "(+" and run.start() - start < 2:
            start -= 1
        position, is_shapeless = start, True
        while shape := _SHAPE.search(text, position, end):
            span = _by_shape(text, shape)
            is_shapeless &= not span and shape.lastgroup in ("card", "international")
            # Four groups that are no card may begin one group early.
            position = span.end if span else shape.start() + 4 if shape["c"] else shape.end()
            if span:
                yield span
        if is_shapeless and end - start < 24 and (span := _by_words(text, start, end)):
            yield span


def _by_shape(text: str, shape: re.Match[str]) -> Span | None:
    kind, (start, end) = shape.lastgroup, shape.span()
    if kind in ("international", "american"):
        end = _with_extension(text, end)
    if kind == "date" or is_letter(text[start - 1 : start]) or is_letter(text[end : end + 1]):
        return None
    if kind == "international":
        is_arithmetic = _NOT_A_PHONE.fullmatch(shape[0][1:]) and "." in shape[0]
        return None if is_arithmetic else Span(start, end, "phone")
    around, before = _Surroundings(text, start), text[max(start - 3, 0) : start]
    if kind == "ip":
        is_nobodys = shape[0].startswith(("0.", "127.", "255."))
        return (
            None if is_nobodys or around.is_version or _VERSIONED.search(before) else Span(start, end, "ip")
        )
    if before[-1:] == "-" and is_letter(before[-2:-1]) and not around.say(_PHONE | _SSN | _CARD, within=1):
        return None
    if kind == "card":
        return _card(text, start, end, around)
    return None if around.is_something_else else Span(start, end, "ssn" if kind == "ssn" else "phone")


def _card(text: str, start: int, end: int, around: _Surroundings) -> Span | None:
    groups = list(_GROUP.finditer(text, start, end))
    # One in ten IDs has a card's checksum by chance.
    if len(groups) == 1 and around.near[:1] in (["id"], ["ids"]) and not around.say(_CARD, within=2):
        return None
    # A fifth group may be the security code.
    for kept in (groups, groups[:4]):
        if is_card("".join(group[0] for group in kept), is_called_one=around.say(_CARD)):
            return Span(start, kept[-1].end(), "card")
    return None


def _by_words(text: str, start: int, end: int) -> Span | None:
    if text[start] == "(" and ")" not in text[start:end]:
        start += 1
    number, end = text[start:end], _with_extension(text, end)
    digits, around = sum(map(str.isdigit, number)), _Surroundings(text, start)
    is_labelled = around.say(_PHONE | _SSN, within=2)
    if is_letter(text[start - 1 : start]) or is_letter(text[end : end + 1]) or around.is_something_else:
        return None
    if not is_labelled and (
        _JOINED_BEFORE.search(text, max(start - 2, 0), start) or _JOINED_AFTER.match(text, end)
    ):
        return None
    if digits == 9 and around.say(_SSN, within=5):
        return Span(start, end, "ssn")
    if not 6 <= digits <= 15 or (_NOT_A_PHONE.fullmatch(number) and not (is_labelled and number.isdigit())):
        return None
    is_grouped = digits < len(number)
    is_phone = (
        is_labelled
        or (digits >= 7 and around.say(_PHONE, within=8 if is_grouped else 5))
        or (digits >= 10 - 4 * is_grouped and around.say(_CALLING, within=8 if is_grouped else 4))
        or (digits >= 8 and _LABEL_AFTER.match(text, end))
        or ((8 if "(" in number else 9) <= digits <= 13 and _DIALLED.fullmatch(number))
    )
    return Span(start, end, "phone") if is_phone else None


def _with_extension(text: str, end: int) -> int:
    extension = _EXTENSION.match(text, end)
    return extension.end() if extension else end
