"""Canaries carry a keyed mark of their account, so any process knows one without having minted it."""

import hmac
import re
from collections.abc import Iterator

PREFIX = "BCLKCANARY"
_HALF = 12
LENGTH = len(PREFIX) + 2 * _HALF
_CANARY = re.compile(f"{PREFIX}(?=([A-P]{{{2 * _HALF}}}))")
"""It looks ahead, so that a broken one cannot swallow the beginning of a whole one."""
# Letters alone, so that nothing takes one for a number.
_LETTERS = str.maketrans("0123456789abcdef", "ABCDEFGHIJKLMNOP")


def mint(key: str, account: str) -> str:
    mark = _digest(key, f"account:{account}")
    return PREFIX + mark + _digest(key, f"check:{mark}")


def find(key: str, text: str) -> Iterator[str]:
    """In any case. Text that only looks like one is passed over, so that no user can raise a false alarm."""
    for letters in _CANARY.findall(text.upper()):
        if letters[_HALF:] == _digest(key, f"check:{letters[:_HALF]}"):
            yield PREFIX + letters


def unfinished(text: str) -> int:
    """How many of the last characters could be the beginning of one."""
    tail = text[-(LENGTH - 1) :]
    starts = (start for start, character in enumerate(tail) if character in "Bb")
    return next(
        (len(tail) - at for at in starts if PREFIX.startswith(tail[at : at + len(PREFIX)].upper())), 0
    )


def _digest(key: str, message: str) -> str:
    digest = hmac.digest(key.encode(), message.encode(errors="replace"), "sha256")
    return digest.hex()[:_HALF].translate(_LETTERS)
