"""Finding identifiers in text.

Each detector jumps to something rare, such as an @ or a run of digits, and looks a bounded distance around
it. That keeps the time linear, and ordinary prose cheap. `re` jumps quickly only to a literal, so most search
an outline of the text, in which one letter stands for a whole class of characters.
"""

import re
import string
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from operator import itemgetter

from breachclock_guard.detectors import accounts, addresses, numbers, secrets
from breachclock_guard.detectors.context import Span, byte_table

_ESCAPE = re.compile(r'\\(?:u[0-9a-fA-F]{4}|[nrtbf"\\/])')
_LOOK_ALIKE = re.compile("[\xa0\u2007\u2009\u202f\u2010-\u2015\u2212\uff01-\uff5e\u0660-\u0669\u06f0-\u06f9]")
_ASCII = bytes(range(128))
_OUTLINE = byte_table(a=string.ascii_letters, d=string.digits, p=".", s=" ()-")
_NAME = re.compile("[A-Za-z][A-Za-z0-9_]{0,29}")


class Detector:
    def __init__(self, patterns: Mapping[str, str] | None = None) -> None:
        """`patterns` are the application's own, by the name that their placeholders take."""
        self._own = {}
        for name, pattern in (patterns or {}).items():
            # RE2 cannot backtrack, so no pattern can make the time more than linear.
            import re2  # Most applications have no patterns, and need not load it.

            if not _NAME.fullmatch(name):
                raise ValueError(
                    f"A pattern's name is up to 30 letters, digits or underscores, not {name!r}."
                )
            options = re2.Options()
            options.log_errors = False
            try:
                self._own[name.lower()] = re2.compile(pattern, options)
            except re2.error as error:
                cause = error.args[0].decode(errors="replace")
                raise ValueError(f"The pattern {name} is not one that RE2 accepts: {cause}") from None

    def find(self, text: str, also: Callable[[str], Iterable[Span]] | None = None) -> list[Span]:
        """In order. Those that overlap are joined, so that no part of either is left."""
        shadow = _shadow_of(text)
        ascii_text = shadow.encode("ascii", "replace")
        outline = ascii_text.translate(_OUTLINE)
        found = [
            *secrets.find(shadow, ascii_text),
            *addresses.emails(shadow),
            *addresses.ipv6(shadow),
            *accounts.ibans(shadow, outline),
            *numbers.find(shadow, outline),
            *(self._find_own(shadow) if self._own else ()),
            *(also(shadow) if also else ()),
        ]
        joined: list[Span] = []
        reached = 0
        for span in sorted(found, key=itemgetter(0)):
            start, end, kind = span
            if start >= reached:
                joined.append(span)
            elif end > reached:
                # Of two that begin together, the longer names the kind.
                first, _, first_kind = joined[-1]
                joined[-1] = first, end, kind if start == first else first_kind
            else:
                continue
            reached = end
        return joined

    def _find_own(self, shadow: str) -> Iterator[Span]:
        # RE2 takes UTF-8, which has no form for half a surrogate pair.
        text = shadow.encode(errors="replace").decode()
        for name, pattern in self._own.items():
            yield from (
                (match.start(), match.end(), name) for match in pattern.finditer(text) if match.group()
            )


def _shadow_of(text: str) -> str:
    """Text of the same length, in which JSON's escapes and typographic look-alikes hide nothing."""
    if "\\" in text:
        text = _ESCAPE.sub(_unescaped, text)
    if text.isascii():
        return text
    beyond_ascii = text.encode(errors="ignore").translate(None, _ASCII).decode()
    for character in set(_LOOK_ALIKE.findall(beyond_ascii)):
        text = text.replace(character, _plain(character))
    return text


def _unescaped(match: re.Match[str]) -> str:
    escape = match[0]
    if len(escape) == 6:
        character = chr(int(escape[2:], 16))
        # A match then takes the whole of an escaped letter or none of it.
        return character * 6 if character.isalpha() or character in "@+" else " " * 6
    return {"/": "//", '"': '""', "\\": "  "}.get(escape[1], "\n\n")


def _plain(character: str) -> str:
    if character.isdecimal():
        return str(int(character))
    return (
        "-"
        if "\u2010" <= character <= "\u2015" or character == "\u2212"
        else unicodedata.normalize("NFKC", character)
    )
