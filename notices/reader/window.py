"""When data was at risk. Dates of discovery, repair and publication are not that, and none is guessed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from itertools import pairwise

from core.times import Bound, day_of, ends_before_start
from notices.reader import cues
from notices.reader.dates import Mention, find_dates
from notices.reader.sentences import Document, Finding, Sentence

_FILLER = r"(?:(?:on|at|the|and including|about|around|approximately|roughly|late|early|[a-z]{3,6}day,?) )*"
_JOINS_RANGE = re.compile(
    rf"\s?(?:\(\w+\))?,? ?(?:[-–—/]|to|through|thru|until|till|up to|(and)) ?{_FILLER}", re.I
)
_BETWEEN = re.compile(rf"\bbetween {_FILLER}$", re.I)
_NAMES_WINDOW = cues.any_of(
    r"window|period|duration|time ?frame",
    r"(?:bug|issue|flaw|fault|defect|incident|vulnerability|misconfiguration|error|attacker|actor|intruder)",
    r"(?:logged|retained|stored|written|returned|served|sent|shared|routed|delivered|shown|copied|downloaded)",
)
_OPENS = re.compile(
    r"\b(?:since|start(?:s|ed|ing)?|beg(?:an|inning)|introduced|as early as|dat(?:es|ing) back to"
    r"|(?:present|affected|exposed|existed|vulnerable|accessible|active) from"
    r"|(?:first|initial\w*) (?:\w+ )?(?:access\w*|occur\w+|exposed|appeared)|(?:gained|obtained) (?:\w+ )?access)\b"
    r"(?: (?!we\b|and\b|was\b)[\w'-]+){0,6}?:? ?(?:\| )?$",
    re.I,
)
_CLOSES = re.compile(
    r"\b(?:until|through|end(?:s|ed|ing)?|ceased|last (?:\w+ ){0,4}?(?:activity|access|occurr\w+|exposure|observed|seen))\b"
    r"(?: [\w'-]+){0,3}?:? ?(?:\| )?$",
    re.I,
)
_REPAIRED = re.compile(
    r"\b(?:fixed|resolved|patched|corrected|closed|reverted|contained)(?: [\w'-]+){0,3} $", re.I
)
_BARE_LABEL = re.compile(r"(?:\w+ )?(?:start|end|began|ended)(?: \w+)?(?::| \|) $", re.I)
_ONE_DAY = re.compile(
    r"\bbetween \d\d?[:\d]* ?[\w. ]{0,10} and \d\d?[:\d]|\bfrom \d\d?:\d\d[\w ]{0,8} (?:to|until) \d\d?:",
    re.I,
)
_OPEN_ENDED = cues.any_of(r"at least", r"(?:or|possibly|perhaps) earlier", r"no later than")
_STILL_GOING = cues.any_of(
    r"(?:is|remains) (?:still )?ongoing", r"not yet (?:been )?(?:fixed|contained|resolved)"
)
_REPORTED = cues.any_of("that", "of an?", "about an?", "found", "showed", "which", "who", "whose")


@dataclass(frozen=True)
class _Candidate:
    bound: Bound
    sentence: Sentence
    year_is_assumed: bool


class _Calendar:
    """Gives a date with no year the one that its context suggests."""

    def __init__(self, document: Document, received_on: date) -> None:
        self.received_on = received_on
        mentions = (mention for line in document.text.split("\n") for mention in find_dates(line[:5000]))
        self.dated = [day_of(bound) for m in mentions if m.year and (bound := m.in_year(m.year))][:500]

    def resolve(self, mention: Mention) -> Bound | None:
        if mention.year:
            return mention.in_year(mention.year)
        years = {day.year - back for day in (*self.dated, self.received_on) for back in (0, 1)}
        past = [
            b
            for year in sorted(years)
            if (b := mention.in_year(year)) and (day_of(b) - self.received_on).days <= 1
        ]
        anchors = self.dated or [self.received_on]
        # A notice looks back, so a date after the one beside it counts as much further off.
        return min(
            past,
            key=lambda bound: sorted(_distance(day_of(bound), day) for day in anchors)[len(anchors) // 2],
            default=None,
        )


def _distance(day: date, anchor: date) -> int:
    return max((anchor - day).days, 4 * (day - anchor).days)


def find(document: Document, *, received_on: date) -> tuple[Finding[Bound | None], Finding[Bound | None]]:
    calendar = _Calendar(document, received_on)
    starts: list[_Candidate] = []
    ends: list[_Candidate] = []
    for question, sentence in pairwise([Sentence(""), *document.sentences]):
        for is_start, candidate in _candidates(sentence, question, calendar):
            (starts if is_start else ends).append(candidate)
    # Where a notice gives several periods, the window spans them all.
    start = min(starts, key=lambda candidate: _instant(candidate.bound, time.min), default=None)
    end = max(ends, key=lambda candidate: _instant(candidate.bound, time.max), default=None)
    latest_start = max(
        (candidate.bound for candidate in starts), key=lambda b: _instant(b, time.min), default=None
    )
    if end and (ends_before_start(latest_start, end.bound) or _STILL_GOING.search(end.sentence.text)):
        end = None
    if start and _OPEN_ENDED.search(start.sentence.text[: find_dates(start.sentence.text)[0].end + 25]):
        return Finding(None, (start.sentence,), "It may have begun earlier than the date given."), _finding(
            end
        )
    return _finding(start), _finding(end)


def _finding(candidate: _Candidate | None) -> Finding[Bound | None]:
    if candidate is None:
        return Finding(None)
    note = (
        "The notice gives no year, so it was taken from the day of receipt."
        if candidate.year_is_assumed
        else ""
    )
    return Finding(candidate.bound, (candidate.sentence,), note)


def _instant(bound: Bound, time_of_day: time) -> datetime:
    return bound if isinstance(bound, datetime) else datetime.combine(bound, time_of_day, UTC)


def _candidates(
    sentence: Sentence, previous: Sentence, calendar: _Calendar
) -> Iterator[tuple[bool, _Candidate]]:
    """Each bound that the sentence states, and whether it is a start."""
    mentions = find_dates(sentence.text)
    if not mentions or not sentence.affirmed:
        return
    question = previous.text if previous.text.endswith("?") else ""
    context = f"{sentence.lead_in} {question} {sentence.affirmed}"
    is_relevant = bool(
        sentence.states_impact or _NAMES_WINDOW.search(context) or cues.IMPACT.search(question)
    )

    def candidate(bound: Bound) -> _Candidate:
        return _Candidate(bound, sentence, year_is_assumed=not calendar.dated)

    in_range: set[Mention] = set()
    for first, second in pairwise(mentions):
        if _is_range(sentence.text, first, second):
            in_range |= {first, second}
            start, end = _range(first, second, calendar)
            if start and end and is_relevant and _is_about_the_exposure(sentence, first):
                yield from ((True, candidate(start)), (False, candidate(end)))

    has_start = False
    for earlier, mention in pairwise([None, *mentions]):
        before = sentence.text[earlier.end if earlier else 0 : mention.start][-120:]
        if question and not before.strip():
            before = f"{question[:-1]} "
        bound = calendar.resolve(mention)
        if mention in in_range or not bound or not (is_relevant or _BARE_LABEL.fullmatch(before)):
            continue
        if not _is_about_the_exposure(sentence, mention):
            continue
        if _OPENS.search(before):
            has_start = True
            yield True, candidate(bound)
        elif _CLOSES.search(before) or (has_start and _REPAIRED.search(before)):
            yield False, candidate(bound)
        elif len(mentions) == 1 and sentence.states_impact and _ONE_DAY.search(sentence.text):
            day = date(day_of(bound).year, mention.month, mention.day)
            yield from ((True, candidate(day)), (False, candidate(day)))


def _is_range(text: str, first: Mention, second: Mention) -> bool:
    if second.is_tied_to_previous:
        return True
    joint = _JOINS_RANGE.fullmatch(text, first.end, second.start)
    return bool(joint and (not joint[1] or _BETWEEN.search(text, max(0, first.start - 50), first.start)))


def _range(first: Mention, second: Mention, calendar: _Calendar) -> tuple[Bound | None, Bound | None]:
    crosses_new_year = (first.month, first.day) > (second.month, second.day)
    end = (
        second.in_year(first.year + crosses_new_year)
        if first.year and not second.year
        else calendar.resolve(second)
    )
    start = first.in_year(first.year or day_of(end).year - crosses_new_year) if end else None
    return (None, None) if ends_before_start(start, end) else (start, end)


def _is_about_the_exposure(sentence: Sentence, mention: Mention) -> bool:
    """Whether the date's own clause neither denies an impact nor tells of the clean-up."""
    written = sentence.text[mention.start : mention.end]
    clause = next((clause for clause in sentence.clauses if written in clause), sentence.text)
    aftermath, impact = cues.AFTERMATH.search(clause), cues.IMPACT.search(clause)
    if cues.DENIAL.search(clause):
        return False
    # "We notified affected customers between…" against "We are notifying you that data was exposed between…".
    return not aftermath or bool(
        impact and (impact.start() < aftermath.start() or _REPORTED.search(clause, aftermath.end()))
    )
