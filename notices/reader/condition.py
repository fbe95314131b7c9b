"""A condition on prompt length, and the side of the leak that it describes."""

import re

from core.errors import Refused
from core.tabular.cells import read_whole_number
from notices.reader import cues
from notices.reader.sentences import Document, Finding, Sentence
from notices.scope import Direction

_COUNT = r"(\d(?:[\d,.]|\s(?=\d{3})){0,14}(?: ?(?:k|m|thousand|million))?)[ -](?:input |prompt )?tokens?\b"
_MORE_THAN = re.compile(
    rf"(?:\b(?:(?:longer|larger|greater|more|bigger) than|over|above|beyond|exceed(?:s|ed|ing)?|in excess of)|>) ?{_COUNT}",
    re.I,
)
_AT_LEAST = re.compile(
    rf"(?:\bat least|>=|≥) ?{_COUNT}|(?<![\d,.]){_COUNT} (?:or|and) (?:more|longer|above|greater|larger)",
    re.I,
)
_PROMPT = cues.any_of(r"prompts?|requests?|inputs?|contexts?|conversations?|calls?|messages?")
_REPLY = r"(?:responses?|repl(?:y|ies)|answers?|outputs?|completions?)"
_RECEIVING_BEFORE = re.compile(
    rf"\b{_REPLY}\b.{{0,60}}?\b(?:to|for|from) (?:\w+ ){{0,2}}(?:prompt|request|input|call)s? (?:\w+ ){{0,3}}$",
    re.I,
)
_RECEIVING_AFTER = re.compile(
    rf"\b(?:receiv\w+|return(?:ed|s)?|g[eo]t|s(?:ee|aw)|shown|answered|{_REPLY} (?:\w+ ){{0,3}}(?:contain|includ)\w+)\b"
    r"(?! to\b).{0,80}?(?<!\bto )(?<!\bby )(?<!\bwith )\b(?:from|of|belong\w+ to|(?=(?:an)?other \w+'))\b ?(?:an?\s)?(?:(?:an)?other|different|someone|earlier|previous)",
    re.I,
)
_SENDING_AFTER = re.compile(
    r"^(?:(?! their\b)[^;]){0,80}?\b(?:were|was|be|been) (?:\w+ )?(?:exposed|leaked|logged|stored|retained|written|cached|copied|disclosed|visible"
    r"|readable|accessible|sent|shared|(?:returned|shown|served) to)\b(?! to (?:data|content|text|fragments))",
    re.I,
)


def find(document: Document) -> Finding[tuple[int, Direction] | None]:
    found: list[tuple[int, Direction, Sentence]] = []
    for sentence in document.sentences:
        text = sentence.affirmed
        for pattern, allowance in ((_MORE_THAN, 0), (_AT_LEAST, 1)):
            for match in pattern.finditer(text):
                direction = _direction(text[: match.start()], text[match.end() :])
                is_relevant = sentence.states_impact or direction != Direction.UNCLEAR
                if is_relevant and _PROMPT.search(text) and (count := _count(match)):
                    found.append((count - allowance, direction, sentence))
    if not found:
        return Finding(None)
    # Of several thresholds the lowest clears the fewest flows; of two directions, neither can be trusted.
    threshold = min(count for count, _, _ in found)
    directions = {direction for _, direction, _ in found} - {Direction.UNCLEAR}
    direction = directions.pop() if len(directions) == 1 else Direction.UNCLEAR
    grounds = sorted(found, key=lambda one: (one[0], one[1] != direction))
    note = (
        "The text does not show whether these prompts leaked or received data."
        if direction == Direction.UNCLEAR
        else ""
    )
    return Finding((threshold, direction), tuple(sentence for _, _, sentence in grounds[:2]), note)


def _count(match: re.Match[str]) -> int | None:
    try:
        return read_whole_number(next(filter(None, match.groups())))
    except Refused:
        return None


def _direction(before: str, after: str) -> Direction:
    is_receiving = bool(_RECEIVING_BEFORE.search(before[-160:]) or _RECEIVING_AFTER.search(after[:240]))
    is_sending = bool(_SENDING_AFTER.search(after))
    if is_receiving == is_sending:
        return Direction.UNCLEAR
    return Direction.RECEIVED if is_receiving else Direction.SENT
