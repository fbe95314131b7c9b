"""What a reply mentions that its prompt did not. Models make such things up too, so it is only flagged."""

import re
from collections.abc import Iterator

from breachclock_guard.detectors import Detector
from breachclock_guard.policy import Policy, name_key

_ID = re.compile(
    r"\b(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[a-z]{2,8}_(?=[A-Za-z]{0,40}[0-9])[A-Za-z0-9]{8,40}"
    r"|[A-Z]{2,8}-[0-9]{5,20})\b"
)


def flags_for(reply: str, prompt: str, *, customer: str, policy: Policy, detector: Detector) -> Iterator[str]:
    strange = {(kind, reply[start:end].casefold()) for start, end, kind in detector.find(reply)}
    if strange:
        known = {prompt[start:end].casefold() for start, end, _kind in detector.find(prompt)}
        yield from ("email" if kind == "email" else "id" for kind, value in strange if value not in known)
    if (ids := set(_ID.findall(reply)) - {customer}) and ids - set(_ID.findall(prompt)):
        yield "id"
    if policy.customers and (names := _customers_in(reply, policy)):
        others = {
            one
            for one in names
            if customer not in policy.customers[one] and name_key(one) != name_key(customer)
        }
        if others and others - _customers_in(prompt, policy, in_any_case=True):
            yield "customer_name"


def _customers_in(text: str, policy: Policy, *, in_any_case: bool = False) -> set[str]:
    """A name of one word keeps its case, so that a customer called Target is not found in every target."""
    words = f" {name_key.__wrapped__(text)} "
    candidates = (
        name for word in set(words.split()) for name in policy.customers_by_first_word.get(word, ())
    )
    return {
        name
        for name in candidates
        if f" {name_key(name)} " in words and (in_any_case or " " in name or name in text)
    }
