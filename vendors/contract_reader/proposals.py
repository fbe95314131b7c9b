"""What the reader found, as typed terms that a person can accept."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from vendors.contract_reader.clauses import Clause, as_quoted
from vendors.contract_reader.pointers import find_pointers
from vendors.contract_reader.terms import Term
from vendors.topics import Topic, Value, shared
from vendors.topics import terms as typed

_DAY_KINDS = {"subprocessor_notice": typed.NOTICE_DAY_KIND, "objection": typed.OBJECTION_DAY_KIND}
_CLAUSE_NUMBER = re.compile(r"([A-Z\d]\d?(?:\.\w{1,3})+)\.? ")
_STARTS = {
    "confirmed": r"(?:after|of|from|upon|once|following) (?:\w+ ){0,2}(?:confirm|determin)",
    "aware": r"becom\w+ aware|discover|learn(?:s|ing) of|detect",
}


class Proposal(NamedTuple):
    """With no values, it only points to a sentence that a person should read."""

    values: dict[str, Value]
    sentence: str
    note: str = ""

    @property
    def clause(self) -> str:
        """Its number, where the sentence opens with one."""
        number = _CLAUSE_NUMBER.match(self.sentence)
        return number[1] if number else ""


def proposals_from(terms: Mapping[str, Term], clauses: Sequence[Clause]) -> dict[str, Proposal]:
    proposals = {key: Proposal({}, as_quoted(one.written)) for key, one in find_pointers(clauses).items()}
    for topic in typed.TERMS:
        if (term := terms.get(topic.parts[0].key)) and term.sentence:
            proposals[topic.key] = Proposal(_values(topic, term), as_quoted(term.sentence), term.note)
    return proposals


def _values(topic: Topic, term: Term) -> dict[str, Value]:
    values: dict[str, Value] = {} if term.value is None else {topic.parts[0].key: term.value}
    if term.note and values:
        # Business days. A term that cannot say so would show a wrong number.
        day_kind = _DAY_KINDS.get(topic.key)
        return {**values, day_kind.key: "business"} if day_kind else {}
    sentence = str(term.sentence).lower()
    # A period that could not be read must not pass for "without undue delay" and no more.
    has_unread_period = not values and (term.note or re.search(r"\b(?:hour|day|week|month)s?\b", sentence))
    if topic == typed.BREACH_NOTICE and not has_unread_period:
        if "without undue delay" in sentence:
            values[typed.UNDUE_DELAY.key] = "yes"
        starts = [start for start, pattern in _STARTS.items() if re.search(pattern, sentence)]
        if values and len(starts) == 1:
            values[shared.BREACH_START.key] = starts[0]
    return values
