"""What kind of event a notice reports."""

import re

from notices.reader import cues
from notices.reader.sentences import Document, Finding, Sentence

_SECURITY = cues.any_of(
    r"security (?:incident|issue|advisory|update|notice|event|breach|bulletin)",
    r"unauthori[sz]ed|without authori[sz]ation|attackers?|threat actors?|intru(?:sion|der)|malicious|ransomware",
    r"compromis(?:e|ed)|breach(?:ed)?|exfiltrat\w+|stole|stolen|vulnerabilit(?:y|ies)|CVE-\d+",
    r"(?<!memory )(?<!connection )leak(?:ed|ing|s|age)?",
    r"expos(?:ed|ure|ing)",
    r"(?:publicly|openly) (?:accessible|readable)|plain ?text|(?:visible|accessible|readable|disclosed) (?:to|by)",
    r"personal (?:data|information)|data loss",
    cues.OTHER_TENANTS.pattern,
)
_OUTAGE = cues.any_of(
    r"outage|downtime|unavailab\w+|degrad\w+|latency|time-?outs?|(?:elevated|increased) (?:\w+ )?error\w*",
    r"error rates?|maintenance|restored|failed|failures?",
)
_ACCOUNT_DATA = cues.any_of(
    r"credentials?|passwords?|secrets?|(?:api|access|licen[cs]e|secret) keys?|(?:access|oauth|session|api) tokens?",
    r"(?:account|billing|profile|contact|payment) (?:details|information|data|settings)",
    r"e-?mail address(?:es)?",
)
_CONTENT = cues.any_of(
    r"prompts?|outputs?|completions?|chats?|conversations?|api requests|contents?|documents|files"
)


def is_security(document: Document) -> Finding[bool]:
    """When in doubt, it is."""
    if grounds := _first(document, _SECURITY):
        return Finding(True, grounds)
    if grounds := _first(document, _OUTAGE):
        return Finding(False, grounds, "It reads as an outage. Leaks have first been reported as outages.")
    return Finding(True, note="Nothing in the text settles it, so it counts as a security notice.")


def crossed_tenants(document: Document) -> Finding[bool]:
    grounds = _first(document, cues.OTHER_TENANTS)
    return Finding(bool(grounds), grounds)


def concerns_account(document: Document) -> Finding[bool]:
    for sentence in document.sentences:
        if sentence.states_impact and _ACCOUNT_DATA.search(sentence.affirmed):
            return Finding(True, (sentence,))
    return Finding(False)


def content_denial(document: Document) -> str:
    """A flat denial that content was affected, unless the notice also says that some was."""
    denial = ""
    for sentence in document.sentences:
        if sentence.states_impact and _CONTENT.search(sentence.affirmed):
            return ""
        denied = (clause for clause in sentence.clauses if cues.DENIAL.search(clause))
        # "No evidence" reports a search, not a fact.
        if not denial and any(
            _CONTENT.search(c) and not re.search("evidence|indication|no other", c, re.I) for c in denied
        ):
            denial = sentence.text
    return denial


def _first(document: Document, pattern: re.Pattern[str]) -> tuple[Sentence, ...]:
    matching = [sentence for sentence in document.sentences if pattern.search(sentence.affirmed)]
    return (min(matching, key=lambda sentence: sentence.is_title),) if matching else ()
