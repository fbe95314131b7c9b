"""What kind of event a notice reports."""

import re

from notices.reader import cues
from notices.reader.sentences import Document, Finding, Sentence

_SECURITY = cues.any_of(
    r"security (?:incident|issue|advisory|update|notice|event|breach|bulletin)",
    r"unauthori[sz]ed|without authori[sz]ation|attackers?|threat actors?|intru(?:sion|der)|malicious",
    r"ransomware|compromis(?:e|ed)|breach(?:ed)?|exfiltrat\w+|stole|stolen|vulnerabilit(?:y|ies)",
    r"CVE-\d+|(?<!memory )(?<!connection )leak(?:ed|ing|s|age)?",
    r"expos(?:ed|ure|ing)",
    r"(?:publicly|openly) (?:accessible|readable)|plain ?text",
    r"(?:visible|accessible|readable|disclosed) (?:to|by)",
    r"personal (?:data|information)|data loss",
    cues.OTHER_TENANTS.pattern,
)
_OUTAGE = cues.any_of(
    r"outage|downtime|unavailab\w+|degrad\w+|latency|time-?outs?|(?:elevated|increased) (?:\w+ )?error\w*",
    r"error rates?|maintenance|restored|failed|failures?|slow(?:ness)?|delays|disruptions?",
)
_ACCOUNT_DATA = cues.any_of(
    r"credentials?|passwords?|secrets?|(?:api|access|licen[cs]e|secret) keys?",
    r"(?:access|oauth|session|api) tokens?",
    r"(?:account|billing|profile|contact|payment) (?:details|information|data|settings)",
    r"e-?mail address(?:es)?",
)
_CONTENT = r"prompts?|inputs?|outputs?|completions?|chats?|conversations?|api requests|contents?"
_NAMES_CONTENT = cues.any_of(_CONTENT)
_MAY_BE_CONTENT = cues.any_of(
    _CONTENT,
    r"requests?|responses|repl(?:y|ies)|messages?|payloads?|documents?|files?|uploads?|transcripts?",
    r"embeddings|recordings?|audio|images?|(?:customer|user|your|training) data",
)
_THE_EVENT = re.compile(
    r"\b(?:in|by|during|to|as part of) (?:the|this) (?:incident|attacker|breach|issue)", re.I
)
# "No evidence" reports a search, and "prompts sent in May" are not all prompts.
_QUALIFIED = cues.any_of(
    r"evidence|indication|signs?|believe|appears?|other|most|some|stored|encrypted|shorter|longer",
    r"to|from|of|for|on|in|by|with|under|over|below|before|after|outside|except|apart|that (?:was|were)",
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
    """A flat denial that content was affected, unless the notice also says that some may have been."""
    impacts = (sentence.affirmed for sentence in document.sentences if sentence.states_impact)
    if any(map(_MAY_BE_CONTENT.search, impacts)):
        return ""
    return next((one.written for one in document.sentences if any(map(_is_flat_denial, one.denials))), "")


def _is_flat_denial(clause: str) -> bool:
    is_about_the_past = re.search(r"\b(?:was|were|been|did|unaffected)\b", clause, re.I)
    return bool(
        _NAMES_CONTENT.search(clause)
        and is_about_the_past
        and cues.IMPACT.search(clause.replace("unaffected", "affected"))
        and not any(map(str.isdigit, clause))
        and not _QUALIFIED.search(_THE_EVENT.sub("", clause))
    )


def _first(document: Document, pattern: re.Pattern[str]) -> tuple[Sentence, ...]:
    """A sentence of the body says more than the title does."""
    in_title: tuple[Sentence, ...] = ()
    for sentence in document.sentences:
        if pattern.search(sentence.affirmed):
            if not sentence.is_title:
                return (sentence,)
            in_title = (sentence,)
    return in_title
