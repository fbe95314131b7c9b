import re
from collections.abc import Collection, Iterator

from notices.reader.names import affected_names, pattern_for
from notices.reader.sentences import Document, Finding
from vendors.matching import model_names
from vendors.matching.model_names import CLAUDE_TIERS, FAMILIES, VARIANTS, model_key

_WORDS = "|".join(sorted(VARIANTS - {"o"}, key=len, reverse=True))
_NUMBER = r"[vrkm]?\d{1,3}(?:\.\d{1,2})*(?:[ob]|x\d+b)?(?![\w%]|[,:]\d)"
# After a space, only a known word or a version belongs to the name; after a hyphen, anything does.
_PART = rf"(?:-[a-z0-9]+(?:\.[0-9x]+)*| ?{_NUMBER}(?! (?:hours|days|minutes|requests|customers|users))| (?:{_WORDS}|\d+b)\b)"
_HOST_PATH = r"(?:@?[\w.-]{1,40}/){0,3}"
_FAMILY_SUFFIX = r"(?: (?:family|series))?"
_UNFAMILIAR = re.compile(
    rf"(?<![\w./@-])(?:@{_HOST_PATH}[a-z][\w.-]*\d[\w.-]*(?<![.-])|o[1-9](?:-(?:mini|pro|preview))?\b"
    r"|(?<=model )[a-z]{2,20}-\d[\w.-]*(?<![.-])|[a-z]{2,20}-\d[\w.-]*(?= models?\b))",
    re.I,
)
_PROSE_ENDING = re.compile(r"-(?:based|specific|powered|only|related|backed|class|style|compatible)$", re.I)
_SIBLING = re.compile(
    rf"(?:, (?:and |or )?| and | or |/)({_NUMBER}(?:[ -](?:{_WORDS})\b)*|(?:{_WORDS})\b)(?=[,.;:)]|$| (?:and|or|were|was|are|models?|on|between|from|in)\b)",
    re.I,
)


def find_models(document: Document, in_use: Collection[str]) -> Finding[tuple[str, ...]]:
    parsed = {name: model_names.parse(name) for name in in_use}
    families = (
        FAMILIES | CLAUDE_TIERS | {m.family for m in parsed.values() if m.version and len(m.family) > 2}
    )
    familiar = re.compile(
        rf"(?<![\w./@-]){_HOST_PATH}(?:{'|'.join(map(re.escape, sorted(families)))})(?![a-z]){_PART}{{1,8}}{_FAMILY_SUFFIX}",
        re.I,
    )
    # A name with no version, such as `quill-large`, can only be known from the register.
    literal = pattern_for(name for name, model in parsed.items() if not model.is_recognisable and "-" in name)

    def spot(text: str) -> Iterator[tuple[str, str]]:
        taken: list[range] = []
        for pattern in (familiar, _UNFAMILIAR, literal):
            for match in pattern.finditer(text):
                name = _PROSE_ENDING.sub("", match[0])
                if any(match.start() in span for span in taken) or (
                    pattern is familiar and not _is_specific(name)
                ):
                    continue
                taken.append(range(*match.span()))
                for one in (name, *_siblings(name, text, match.end())):
                    yield model_key(one), one

    return affected_names(document, spot, kind="models?")


def _is_specific(name: str) -> bool:
    """ "Claude" or "command-line" alone is a brand or a word, not a model."""
    model = model_names.parse(name)
    return bool(model.version or model.sizes or model.variants)


def _siblings(name: str, text: str, position: int) -> Iterator[str]:
    """ "GLM 5.2 and 5.3" names two models, and so does "Gemini 2.5 Pro and Flash"."""
    version = re.search(_NUMBER, name, re.I)
    while version and (match := _SIBLING.match(text, position)):
        has_version = any(character.isdigit() for character in match[1])
        yield name[: version.start()] + match[1] if has_version else f"{name[: version.end()]} {match[1]}"
        position = match.end()
