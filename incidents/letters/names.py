"""Finding customers' names in a text."""

import re
from collections.abc import Iterable, Mapping

from core.text import fold

_WORD = re.compile(r"[^\W_]+")
_LEGAL_FORMS = """ab ag as bv co company corp corporation gmbh inc incorporated kg kk limited llc llp ltd
    nv oy plc pty sa sarl sas se sl sp spa srl z o a s b v"""
_LEGAL_WORDS = frozenset(_LEGAL_FORMS.split())


class Names:
    """`harmless` are those that may stand in any letter, though a customer may bear them too."""

    def __init__(self, spellings: Mapping[str, str], harmless: Iterable[str]) -> None:
        """`spellings` gives the customer for each of its names and mail addresses."""
        self._owners: dict[tuple[str, ...], set[str]] = {}
        for spelling, customer in spellings.items():
            for form in _forms(spelling):
                self._owners.setdefault(form, set()).add(customer)
        # Of "Acme Ltd" and "Acme GmbH", each still owns its full name.
        self._owners |= {form: set() for name in harmless for form in _forms(name)}
        self._longest = max(map(len, self._owners), default=0)
        # Japanese and Chinese leave no space around a name.
        self._unspaced = {
            name: owner for name, owner in spellings.items() if re.search("[\u2e80-\u9fff]", name)
        }

    def within(self, text: str) -> set[str]:
        written = _WORD.findall(text)
        words, found, start = [fold(word) for word in written], set[str](), 0
        while start < len(words):
            lengths = range(min(self._longest, len(words) - start), 0, -1)
            form = next(
                (one for n in lengths if (one := tuple(words[start : start + n])) in self._owners), ()
            )
            # A customer called Box is not named by every box.
            is_common_word = (
                len(form) == 1 and written[start].islower() and f"{written[start]}." not in _hosts(text)
            )
            found |= set() if is_common_word else self._owners.get(form, set())
            start += len(form) or 1
        return found | {owner for name, owner in self._unspaced.items() if name in text}


def _hosts(text: str) -> list[str]:
    return re.findall(r"[^\W_]+\.(?=[a-z])", text)


def _forms(name: str) -> set[tuple[str, ...]]:
    full = tuple(fold(word) for word in _WORD.findall(name))
    short = list(full)
    while len(short) > 1 and short[-1] in _LEGAL_WORDS:
        short.pop()
    return {form for form in (full, tuple(short)) if form}
