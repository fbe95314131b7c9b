"""Whether two names mean the same provider, service, model or region. A spelling never means "different"."""

from enum import IntEnum


class Match(IntEnum):
    DIFFERENT = 0
    UNCLEAR = 1
    SAME = 2
