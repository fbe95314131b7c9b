"""Tell the names that a notice puts in scope from those that it clears or only mentions."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable

from notices.reader import cues
from notices.reader.sentences import Document, Finding, Sentence

Spotter = Callable[[str], Iterable[tuple[str, str]]]
"""Finds names in a text, and gives each with a key that its other spellings share."""

NAMES_LIMIT = 40
NEARBY = 2
"""How many sentences may still be about the impact that an earlier one stated."""

_OPEN_LIST = re.compile(r"\b(?:including|such as|for example|e\.g\.|at least)[^;]{0,40}$", re.I)
_AMONG_OTHERS = r"among others|(?:and|or) (?:\w+ )?others|(?:other|more|further|additional) {kind}"
_EVERY = r"(?:all|every|each|any|multiple|several)(?: of)?(?: (?:our|the|its|hosted))* {kind}|{kind}: all"
_NO_OTHERS = r"other (?:[\w-]+ ){{0,3}}{kind}"
_DOUBT = cues.any_of(r"ruled? out|whether|still (?:investigating|checking)")
_FIX_FOR_ALL = cues.any_of(
    r"(?:appl(?:ied|ying)|roll(?:ed|ing)|deployed|extended) (?:\w+ ){0,2}(?:fix|patch|safeguard)\w*",
    r"(?:fix|patch) (?:\w+ ){0,2}(?:applied|rolled|deployed)",
)
_WORKAROUND = cues.any_of(
    r"(?:mov|switch|rerout|redirect|migrat)(?:ed|ing)|f[ae]ll(?:ing)? ?back|instead|tested"
)


def affected_names(
    document: Document, spot: Spotter, *, kind: str, guess: Spotter = lambda text: ()
) -> Finding[tuple[str, ...]]:
    """`kind` is a pattern for the words for such things, as in "all models".

    What `guess` finds may be something else, so it can lengthen a list but never start one.
    """
    unlimited = cues.any_of(_EVERY.format(kind=kind), _AMONG_OTHERS.format(kind=kind))
    is_closed = closes_the_list(document, kind)
    spellings: dict[str, str] = {}
    stated: dict[str, list[Sentence]] = defaultdict(list)
    implied: dict[str, list[Sentence]] = defaultdict(list)
    mentioned: dict[str, list[Sentence]] = defaultdict(list)
    cleared: set[str] = set()
    last_impact = -NEARBY - 1
    for index, sentence in enumerate(document.sentences):
        last_impact = index if sentence.states_impact else last_impact
        spotted = list(spot(sentence.text))
        names = dict(spotted if sentence.affirmed == sentence.text else spot(sentence.affirmed))
        if _leaves_the_list_open(sentence, names, unlimited):
            note = "The notice does not limit itself to a list, so none is proposed."
            return Finding((), (sentence,), note)
        guesses = dict(guess(sentence.affirmed)) if not is_closed and _suggests_impact(sentence) else {}
        for key, name in (*spotted, *names.items(), *guesses.items()):
            spellings[key] = max(spellings.get(key, name), name, key=lambda one: one.count("/"))
        if len(spellings) > 10 * NAMES_LIMIT:
            break
        cleared.update(key for clause in sentence.denials for key, _ in spot(clause))
        for key in names | guesses:
            if sentence.states_impact and key in names:
                stated[key].append(sentence)
            elif key in guesses or _suggests_impact(sentence):
                implied[key].append(sentence)
            elif not is_closed and index - last_impact <= NEARBY and not _tells_of_repair(sentence):
                mentioned[key].append(sentence)

    # Unless the notice says that its list is complete, a nearby name that it never clears stays in.
    uncleared = {key: sentences for key, sentences in mentioned.items() if key not in cleared}
    found = uncleared | implied | stated if stated else {}
    if len(found) > NAMES_LIMIT or len(spellings) > 10 * NAMES_LIMIT:
        return Finding((), note="The notice names too many to list, so none is proposed.")
    left_out = [name for key, name in spellings.items() if key not in found][:NAMES_LIMIT]
    return Finding(
        tuple(name for key, name in spellings.items() if key in found),
        # A sentence of the body says more than the title does.
        tuple(min(sentences, key=lambda sentence: sentence.is_title) for sentences in found.values()),
        f"Also named, but not as affected: {'; '.join(left_out)}. Add any that were." if left_out else "",
    )


def closes_the_list(document: Document, kind: str) -> bool:
    """Whether the notice says that nothing else of this kind was affected."""
    no_others = cues.any_of(_NO_OTHERS.format(kind=kind))
    return any(no_others.search(clause) for sentence in document.sentences for clause in sentence.denials)


def _suggests_impact(sentence: Sentence) -> bool:
    return sentence.states_impact or sentence.is_title or bool(cues.TROUBLE.search(sentence.affirmed))


def _tells_of_repair(sentence: Sentence) -> bool:
    return bool(_WORKAROUND.search(sentence.affirmed) or cues.AFTERMATH.search(sentence.affirmed))


def _leaves_the_list_open(sentence: Sentence, names: dict[str, str], unlimited: re.Pattern[str]) -> bool:
    everything, fix = unlimited.search(sentence.affirmed), _FIX_FOR_ALL.search(sentence.affirmed)
    if everything and fix and 0 <= everything.start() - fix.end() < 20:
        return False
    if sentence.states_impact and _gives_examples(sentence, names):
        return True
    return bool(everything and (sentence.states_impact or _DOUBT.search(sentence.affirmed)))


def _gives_examples(sentence: Sentence, names: dict[str, str]) -> bool:
    positions = [position for name in names.values() if (position := sentence.affirmed.find(name)) >= 0]
    return bool(positions) and bool(
        _OPEN_LIST.search(f"{sentence.lead_in} {sentence.affirmed[: min(positions)]}")
    )


def pattern_for(names: Iterable[str]) -> re.Pattern[str]:
    """Matches any of the names as whole words, the longest first, in any case."""
    names = [name for name in names if name.strip()]
    choices = sorted({r"[\s-]".join(map(re.escape, name.split())) for name in names}, key=len)
    initials = re.escape("".join(sorted({name.strip()[0] for name in names})) or " ")
    return re.compile(rf"(?<![\w-])(?=[{initials}])(?:{'|'.join(reversed(choices)) or '(?!)'})(?!\w)", re.I)


def is_used_as_name(match: re.Match[str], name: str) -> bool:
    """Whether a one-word name is not just the word: "Together, we…", "storage spaces"."""
    if not (name.isalpha() and name.istitle()):
        return not name.isupper() or len(name) > 4 or match[0].isupper() or not name.isalpha()
    opens_sentence = match.start() == 0 and match.string[match.end() : match.end() + 1] == ","
    return match[0][0].isupper() and not opens_sentence
