"""What stands around a match."""

import re
from typing import NamedTuple

_WORD = re.compile(r"[A-Z]?[a-zà-ÿ]+|[A-Z]+(?![a-z])|#|[電电][話话]")


class Span(NamedTuple):
    start: int
    end: int
    kind: str


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def words_before(text: str, position: int, reach: int) -> list[str]:
    """In lower case, the nearest first. `homePhone` and `home_phone` are two words each."""
    return " ".join(_WORD.findall(text, max(position - reach, 0), position)).lower().split()[::-1]


def is_letter(character: str) -> bool:
    """Chinese and Japanese put no space around a number, so their characters do not join one to a word."""
    return character == "_" or (character.isalnum() and character < "\u2e80")
