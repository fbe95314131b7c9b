"""What changed between two wordings of a notice."""

import re
from collections.abc import Iterator
from typing import NamedTuple


class Changes(NamedTuple):
    added: list[str]
    removed: list[str]


def wording_of(text: str) -> str:
    """White space is no part of it, even where a publisher adds some between two marks."""
    return "".join(text.split())


def changes(before: str, after: str) -> Changes:
    """By sentence and regardless of order, which keeps the cost linear."""
    old, new = ({wording_of(one): one for one in _sentences(text)} for text in (before, after))
    return Changes(
        [one for key, one in new.items() if key not in old],
        [one for key, one in old.items() if key not in new],
    )


def _sentences(text: str) -> Iterator[str]:
    return filter(None, map(str.strip, re.split(r"\n|(?<=[.!?]) +(?=[A-Z])", text)))
