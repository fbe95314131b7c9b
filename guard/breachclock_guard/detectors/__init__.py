"""Finding identifiers in text.

Each detector jumps to something rare, such as an @ or a run of digits, and looks a bounded distance around
it. That keeps the time linear, and ordinary prose cheap.
"""

import re
import unicodedata
from collections.abc import Iterator, Mapping

from breachclock_guard.detectors import accounts, addresses, numbers, secrets
from breachclock_guard.detectors.context import Span

_ESCAPE = re.compile(r'\\(?:u[0-9a-fA-F]{4}|[nrtbf"\\/])')
_LOOK_ALIKE = re.compile("[\xa0\u2007\u2009\u202f\u2010-\u2015\u2212\uff01-\uff5e\u0660-\u0669\u06f0-\u06f9]")
_NAME = re.compile("[A-Za-z][A-Za-z0-9_]{0,29}")


class Detector:
    def __init__(self, patterns: Mapping[str, str] | None = None) -> None:
        """`patterns` are the application's own, by the name that their placeholders take."""
        self._own = {}
        for name, pattern in (patterns or {}).items():
            # RE2 cannot backtrack, so no pattern can make the time more than linear.
            import re2

            if not _NAME.fullmatch(name):
                raise ValueError(
                    f"A pattern's name is up to 30 letters, digits or underscores, not {name!r}."
                )
            try:
                self._own[name.lower()] = re2.compile(pattern)
            except re2.error as error:
                raise ValueError(f"The pattern {name} is not one that RE2 accepts: {error}") from None

    def find(self, text: str) -> list[Span]:
        """In order. Those that overlap are joined, so that no part of either is left."""
        shadow = _shadow_of(text)
        found = [
            *secrets.find(shadow),
            *addresses.emails(shadow),
            *addresses.ipv6(shadow),
            *accounts.ibans(shadow),
            *numbers.find(shadow),
            *self._find_own(shadow),
        ]
        joined: list[Span] = []
        for span in sorted(found, key=lambda one: (one.start, -one.end)):
            if not joined or span.start >= joined[-1].end:
                joined.append(span)
            elif span.end > joined[-1].end:
                joined[-1] = joined[-1]._replace(end=span.end)
        return joined

    def _find_own(self, shadow: str) -> Iterator[Span]:
        # RE2 takes UTF-8, which has no form for half a surrogate pair.
        text = shadow.encode(errors="replace").decode() if self._own else ""
        for name, pattern in self._own.items():
            yield from (Span(*match.span(), name) for match in pattern.finditer(text) if match.group())


def _shadow_of(text: str) -> str:
    """Text of the same length, in which JSON's escapes and typographic look-alikes hide nothing."""
    if "\\" in text:
        text = _ESCAPE.sub(_unescaped, text)
    return text if text.isascii() else _LOOK_ALIKE.sub(_plain, text)


def _unescaped(match: re.Match[str]) -> str:
    escape = match[0]
    if len(escape) == 6:
        character = chr(int(escape[2:], 16))
        # A match then takes the whole of an escaped letter or none of it.
        return character * 6 if character.isalpha() or character in "@+" else " " * 6
    return {"/": "//", '"': '""', "\\": "  "}.get(escape[1], "\n\n")


def _plain(match: re.Match[str]) -> str:
    character = match[0]
    if character.isdecimal():
        return str(int(character))
    return (
        "-"
        if "\u2010" <= character <= "\u2015" or character == "\u2212"
        else unicodedata.normalize("NFKC", character)
    )
