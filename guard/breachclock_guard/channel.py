"""Text of a reply that arrives in pieces."""

import re

from breachclock_guard import canaries
from breachclock_guard.inspection import Inspection
from breachclock_guard.redaction import begins_as_json

_UNFINISHED_PLACEHOLDER = re.compile(r"\[[A-Z0-9_]{0,40}\Z")


class Channel:
    def __init__(self, inspection: Inspection, *, restores: bool = True) -> None:
        self._inspection, self._restores = inspection, restores
        self._pieces: list[str] = []
        self._beginning = self._held = ""

    @property
    def is_holding(self) -> bool:
        return bool(self._held)

    def feed(self, piece: str) -> str:
        """What is now safe to pass on."""
        self._pieces.append(piece)
        self._beginning = (self._beginning + piece[:100])[:100]
        text = self._held + piece
        self._inspection.watch(text)
        placeholder = _UNFINISHED_PLACEHOLDER.search(text[-41:]) if self._restores else None
        end = len(text) - max(canaries.unfinished(text), len(placeholder[0]) if placeholder else 0)
        self._held = text[end:]
        return self._restored(text[:end]) if self._inspection.is_enforcing else piece

    def close(self) -> str:
        """What was held back, and turned out to be ordinary text."""
        held, self._held = self._held, ""
        self.abandon()
        return self._restored(held) if self._inspection.is_enforcing else ""

    def abandon(self) -> None:
        self._inspection.note("".join(self._pieces))
        self._pieces.clear()

    def _restored(self, text: str) -> str:
        if not self._restores:
            return text
        return self._inspection.restored(text, in_json=begins_as_json(self._beginning))
