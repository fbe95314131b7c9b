"""Text as people really save and type it."""

import codecs
import re
import unicodedata

from core.errors import Refused

# Soft hyphens, zero-width marks and direction marks, which copying from a page brings along.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f]")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_NOT_A_WORD = re.compile(r"[\W_]+")
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def decode(content: bytes, *, declared: str | None = None) -> str:
    """Read UTF-8, UTF-16 or UTF-32; failing those, the declared encoding or else Windows-1252."""
    encoding = next((name for mark, name in _BYTE_ORDER_MARKS if content.startswith(mark)), None)
    encoding = encoding or _unmarked_utf16(content)
    try:
        text = content.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        text = _decode_legacy(content, encoding or declared or "cp1252")
    text = text.rstrip("\x00\x1a")
    strange = len(_CONTROL.findall(text)) + text.count("\ufffd")
    if "\x00" in text or strange > len(text) / 50:
        raise Refused("The file is not text: it holds binary data.")
    return clean(text)


def _decode_legacy(content: bytes, encoding: str) -> str:
    try:
        return content.decode(encoding, errors="replace")
    except (LookupError, UnicodeError):
        return content.decode("cp1252", errors="replace")


def _unmarked_utf16(content: bytes) -> str | None:
    start = content[:400]
    for encoding, zeros, letters in (("utf-16-le", 1, 0), ("utf-16-be", 0, 1)):
        if start[zeros::2].count(0) > len(start) * 0.4 and 0 not in start[letters::2]:
            return encoding
    return None


def clean(text: str) -> str:
    """One kind of line ending, and no invisible or control characters."""
    text = re.sub("\r+\n|[\r\x0b\x0c\x85\u2028\u2029]", "\n", text)
    text = text.encode(errors="replace").decode()
    return unicodedata.normalize("NFC", _CONTROL.sub("", _INVISIBLE.sub("", _COLOUR_CODE.sub("", text))))


def one_line(text: str) -> str:
    return " ".join(text.split())


def fold(text: str) -> str:
    """The words of a text without case, accents or punctuation, for comparing and searching."""
    if not text.isascii():
        decomposed = unicodedata.normalize("NFKD", _INVISIBLE.sub("", text))
        text = "".join(character for character in decomposed if not "\u0300" <= character <= "\u036f")
    return _NOT_A_WORD.sub(" ", text.casefold()).strip()


def name_key(text: str) -> str:
    """Two names with the same key are the same name. `+` and `#` count, so C, C# and C++ stay apart."""
    return fold(text.replace("+", " plus ").replace("#", " sharp ")) or one_line(text)


def distinct(names: list[str]) -> list[str]:
    """The first spelling of each name, in order."""
    first: dict[str, str] = {}
    for name in names:
        first.setdefault(name_key(name), name)
    return list(first.values())


def split_list(text: str) -> list[str]:
    return distinct([one_line(item) for item in re.split("[;\n]", text) if item.strip()])
