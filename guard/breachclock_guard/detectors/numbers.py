"""Runs of digits: cards, SSNs, IPv4 addresses and phones, but not dates, versions, amounts or IDs.

A number with a telling shape counts unless its label says that it is something else. Any other counts only
if the words near it say what it is.
"""

import re
from collections.abc import Iterator

from breachclock_guard.detectors.accounts import CARD_WORDS, is_card
from breachclock_guard.detectors.context import Span, is_letter, words, words_before

_RUN = re.compile(
    rb"""d(?<!dd)(?=[dsp]{5})(?:
      (?:d{5}|(?:[sp]{0,3}+d){5}) d*+ (?:[sp]{1,3}+d++)*+   # Six digits or more
    | d{0,2}+(?:pd{1,3}){3}                                 # A short IP address
    )""",
    re.VERBOSE,
)
"""In the outline, where d is a digit, p a point, and s a space, a hyphen or a bracket."""
_SHORTEST_SHAPE = len("1.2.3.4")
_SHAPE = re.compile(
    r"""(?<![0-9])(?=[0-9+(].{6})(?<![0-9][.-])(?:
      (?P<international>\+\(?[1-9](?:[ ().-]{0,3}[0-9]){6,15})
    | (?P<date>(?:19|20)\d\d(?P<a>[-.])[01]?\d(?P=a)[0-3]?\d | [0-3]?\d(?P<b>[-.])[0-3]?\d(?P=b)(?:19|20)\d\d)
    | (?P<ip>(?:(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)\.){3}(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)
      (?:-\d{1,3}(?:\.\d{1,3}){3})?)
    | (?P<ssn>\d{3}-\d\d-\d{4})
    | (?P<card>\d{12,19}
      | \d{4}(?P<c>[ ][ ]?|[.-])(?:\d{4}(?P=c)\d{4}(?:(?P=c)\d{1,4}(?:(?P=c)\d{3})?)?|\d{6}(?P=c)\d{4,5}))
    | (?P<american>(?:(?:001|1)[ .-])?(?:\(\d{3}\)[ -]?|\d{3}[ .-])\d{3}[ .-]\d{4})
    )(?![0-9]|[.-][0-9])""",
    re.VERBOSE | re.ASCII,
)
_EXTENSION = re.compile(r"(?: ?x|,? ?ext\.? ?)[0-9]{1,6}(?![0-9])", re.IGNORECASE)
_JOINED_BEFORE = re.compile(r"(?:[A-Za-z0-9][-/]|[0-9][,:.]|[$€£¥]\s?)\Z")
_JOINED_AFTER = re.compile(r"[-/:][0-9]|-[A-Za-z]*[0-9]|,[0-9]{1,3}\b|\s?[%$€£]|\s[A-Z]{3}\b|\.[a-z]{2,4}\b")
_VERSIONED = re.compile(r"(?:[A-Za-z][-/]|[=~<>]=\s?|[\^~])\Z")
_LABEL_AFTER = re.compile(r"[ (-]{1,3}(?:tel|phone|mobile|cell|fax|home|office|work)\b[ )]*+(?![\w'-])", re.I)
_NOT_A_PHONE = re.compile(
    r"\d+\.\d+(?: \S+)*|(?:19|20)\d\d ?- ?(?:19|20)\d\d|\d{5}-\d{4}"
    r"|\d{1,3}(?: \d{3})+\.\d\d|.*\d - \d.*|1[3-9]\d{8}(?:\d{3})?"
)
_DIALLED = re.compile(
    r"\(\d{2,5}\) ?\d{2,5}[ .-]?\d{2,5}(?:[ .-]\d{2,4})?"
    r"|0[1-9]\d{0,3}[ .-]\d{2,8}(?:[ .-]\d{2,4}){0,3}|00[1-9]\d{0,2} [\d ]+"
)

_PHONE = words(
    "cell cellphone fax handy hotline landline mob mobil mobile msisdn ph phone phones portable tel telefon "
    "telefono telephone teléfono tél téléphone voicemail whatsapp 電話 电话"
)
_CALLING = words(
    "answer answering call called calling contact dial message messages reach reached ring sms text"
)
_SSN = words("ssn ssns social itin")
_PHONE_OR_SSN = _PHONE | _SSN
_ANY_KIND = _PHONE | _SSN | CARD_WORDS
_VERSION = words("build chapter clause firmware oid release rev revision section v ver version versions")
_SOMETHING_ELSE = words(
    "# account amount balance batch bytes case code count created date doi epoch id ids invoice isbn item "
    "job license licence ms nonce offset order part passport pid po policy port price ref reference routing "
    "seed serial size sku ticket time timestamp total tracking transaction ts updated vat version zip"
)
_FILLER = words("is no nr num number was")


def find(text: str, outline: bytes) -> Iterator[Span]:
    for run in _RUN.finditer(outline):
        start, end = run.span()
        if text[start - 1 : start] == " " and (number := text[start:end]).isdigit():
            # The commonest kind of run, and a card's is the only shape that it can have.
            is_long = 12 <= end - start <= 19 and not is_letter(text[end : end + 1])
            if span := (is_long and _card(text, start, number)) or _by_words(text, start, end):
                yield span
            continue
        while start and text[start - 1] in "(+" and run.start() - start < 2:
            start -= 1
        position, is_shapeless = start, True
        while end - position >= _SHORTEST_SHAPE and (shape := _SHAPE.search(text, position, end)):
            kind = shape.lastgroup
            if kind != "date" and (span := _by_shape(text, shape)):
                yield span
                position, is_shapeless = span[1], False
            else:
                is_shapeless &= kind in ("card", "international")
                # Four groups that are no card may begin one group early.
                position = shape.start() + 4 if shape["c"] else shape.end()
        if is_shapeless and end - start < 24 and (span := _by_words(text, start, end)):
            yield span


def _by_shape(text: str, shape: re.Match[str]) -> Span | None:
    kind, (start, end) = shape.lastgroup, shape.span()
    if kind in ("international", "american"):
        end = _with_extension(text, end)
    if _is_in_a_word(text, start, end):
        return None
    if kind == "international":
        is_arithmetic = "." in shape[0] and _NOT_A_PHONE.fullmatch(shape[0][1:])
        return None if is_arithmetic else (start, end, "phone")
    if kind == "ip":
        is_nobodys = shape[0].startswith(("0.", "127.", "255."))
        is_version = _VERSIONED.search(text, max(start - 3, 0), start) or not _VERSION.isdisjoint(
            words_before(text, start)[:2]
        )
        return None if is_nobodys or is_version else (start, end, "ip")
    has_prefix = start > 1 and text[start - 1] == "-" and is_letter(text[start - 2])
    if has_prefix and _ANY_KIND.isdisjoint(words_before(text, start)[:1]):
        return None
    if kind == "card":
        return _card(text, start, shape[0])
    if _is_something_else(words_before(text, start)):
        return None
    return start, end, "ssn" if kind == "ssn" else "phone"


def _card(text: str, start: int, number: str) -> Span | None:
    if number.isdigit():
        is_one = is_card(number, text, start) and not _is_called_an_id(text, start)
        return (start, start + len(number), "card") if is_one else None
    separator = "  " if "  " in number else number[4]
    groups = number.split(separator)
    # A fifth group may be the security code.
    for kept in (groups, groups[:4]):
        if is_card("".join(kept), text, start):
            return start, start + len(separator.join(kept)), "card"
    return None


def _is_called_an_id(text: str, start: int) -> bool:
    """One in ten IDs has a card's checksum by chance."""
    if "id" not in text[max(start - 60, 0) : start].lower():
        return False
    near = words_before(text, start)
    return near[:1] in (["id"], ["ids"]) and CARD_WORDS.isdisjoint(near[:2])


def _by_words(text: str, start: int, end: int) -> Span | None:
    if text[start] == "(" and ")" not in text[start:end]:
        start += 1
    number, end = text[start:end], _with_extension(text, end)
    digits = len(number.encode().translate(None, b" ().-+"))
    if not 6 <= digits <= 15 or _is_in_a_word(text, start, end):
        return None
    if _is_something_else(near := words_before(text, start)):
        return None
    is_labelled, is_grouped = not _PHONE_OR_SSN.isdisjoint(near[:2]), digits < len(number)
    is_ssn = digits == 9 and not _SSN.isdisjoint(near[:5])
    is_phone = (
        is_labelled
        or (digits >= 7 and not _PHONE.isdisjoint(near[: 8 if is_grouped else 5]))
        or (digits >= 10 - 4 * is_grouped and not _CALLING.isdisjoint(near[: 8 if is_grouped else 4]))
        or (digits >= 8 - 2 * is_grouped and _LABEL_AFTER.match(text, end))
        or ((8 if "(" in number else 9) <= digits <= 13 and _DIALLED.fullmatch(number))
    )
    if not (is_ssn or is_phone):
        return None
    if not is_labelled and (
        _JOINED_BEFORE.search(text, max(start - 2, 0), start) or _JOINED_AFTER.match(text, end)
    ):
        return None
    if is_ssn:
        return (start, end, "ssn")
    is_ordinary = _NOT_A_PHONE.fullmatch(number) and not (is_labelled and number.isdigit())
    return None if is_ordinary else (start, end, "phone")


def _is_something_else(near: list[str]) -> bool:
    for word in near[:3]:
        if word not in _FILLER:
            return word in _SOMETHING_ELSE and _ANY_KIND.isdisjoint(near[:2])
    return False


def _is_in_a_word(text: str, start: int, end: int) -> bool:
    before, after = text[start - 1 : start], text[end : end + 1]
    return (before != " " and is_letter(before)) or (after != " " and is_letter(after))


def _with_extension(text: str, end: int) -> int:
    extension = _EXTENSION.match(text, end)
    return extension.end() if extension else end
