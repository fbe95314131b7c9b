"""Tell the names that a notice puts in scope from those that it clears or only mentions."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable

from notices.reader import cues
from notices.reader.sentences import Document, Finding, Sentence

Spotter = Callable[[str], Iterable[tuple[str, str]]]
"""Finds names in a text, and gives each with a key that its other spellings share."""

_OPEN_LIST = re.compile(r"\b(?:including|such as|for example|e\.g\.|at least)[^;]{0,40}$", re.I)
_AMONG_OTHERS = r"among others|(?:and|or) (?:\w+ )?others|(?:and|or) (?:\w+ ){{0,2}}other {kind}"
_EVERY = r"(?:all|every|each|any|multiple|several)(?! other)(?: of)?(?: (?:our|the|its|hosted))* {kind}"
NAMES_LIMIT = 40


def affected_names(document: Document, spot: Spotter, *, kind: str) -> Finding[tuple[str, ...]]:
    """`kind` is a pattern for the words for such things, as in "all models"."""
    unlimited = cues.any_of(_EVERY.format(kind=kind), _AMONG_OTHERS.format(kind=kind))
    spellings: dict[str, str] = {}
    stated: dict[str, list[Sentence]] = defaultdict(list)
    implied: dict[str, list[Sentence]] = defaultdict(list)
    for sentence in document.sentences:
        for key, name in spot(sentence.text):
            spellings.setdefault(key, name)
        names = dict(spot(sentence.affirmed))
        if sentence.states_impact and (
            unlimited.search(sentence.affirmed) or _gives_examples(sentence, names)
        ):
            return Finding(
                (), (sentence,), "The notice does not limit itself to a list, so none is proposed."
            )
        for key, name in names.items():
            spellings.setdefault(key, name)
            if sentence.states_impact:
                stated[key].append(sentence)
            elif sentence.is_title or cues.TROUBLE.search(sentence.affirmed):
                implied[key].append(sentence)

    found = {**implied, **stated} if stated else {}
    if len(found) > NAMES_LIMIT:
        return Finding((), note="The notice names too many to list, so none is proposed.")
    left_out = [name for key, name in spellings.items() if key not in found][:NAMES_LIMIT]
    return Finding(
        tuple(name for key, name in spellings.items() if key in found),
        # A sentence of the body says more than the title does.
        tuple(min(sentences, key=lambda sentence: sentence.is_title) for sentences in found.values()),
        f"Also named, but not as affected: {'; '.join(left_out)}. Add any that were." if left_out else "",
    )


def _gives_examples(sentence: Sentence, names: dict[str, str]) -> bool:
    positions = [position for name in names.values() if (position := sentence.affirmed.find(name)) >= 0]
    return bool(positions) and bool(
        _OPEN_LIST.search(f"{sentence.lead_in} {sentence.affirmed[: min(positions)]}")
    )


def pattern_for(names: Iterable[str]) -> re.Pattern[str]:
    """Matches any of the names as whole words, the longest first, in any case."""
    choices = sorted({r"[\s-]".join(map(re.escape, name.split())) for name in names if name.strip()}, key=len)
    return re.compile(rf"(?<![\w-])(?:{'|'.join(reversed(choices)) or '(?!)'})(?!\w)", re.I)


def is_used_as_name(match: re.Match[str], name: str) -> bool:
    """Whether a one-word name is not just the word: "Together, we…", "storage spaces"."""
    if not (name.isalpha() and name.istitle()):
        return not name.isupper() or len(name) > 4 or match[0].isupper() or not name.isalpha()
    opens_sentence = match.start() == 0 and match.string[match.end() : match.end() + 1] == ","
    return match[0][0].isupper() and not opens_sentence
