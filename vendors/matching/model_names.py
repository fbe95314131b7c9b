"""`GLM 5.3`, `glm-5.3` and `@cf/zai-org/glm-5.3` are one model. `glm-5.2` and `glm-5.3-flash` are others."""

import re
from dataclasses import dataclass
from functools import lru_cache

from core.text import fold
from vendors.matching import Match
from vendors.matching.providers import is_near_miss


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FAMILIES = _words(
    "bge claude codestral command dall deepseek devstral embed flux gemini gemma glm gpt granite grok imagen "
    "jamba kimi llama magistral minimax ministral mistral mixtral nemotron nova olmo phi pixtral qwen qwq "
    "sonar sora titan veo voxtral voyage whisper"
)
CLAUDE_TIERS = _words("haiku opus sonnet")
VARIANTS = CLAUDE_TIERS | _words(
    "air audio coder codex embedding flash guard image large lite maverick max medium micro mini nano o oss "
    "plus premier pro realtime scout small transcribe tts turbo ultra vision vl"
)
"""Words that make another model. Any other extra word leaves the question open."""
SERVING_WORDS = _words("awq beta chat exp fast instruct it latest preview reasoner thinking versatile")
_FAMILY_WORDS = _words("all any family series x")
_FILLER = _words("latest model models the")

_SNAPSHOT = re.compile(r"[-@_ ](20\d\d-?[01]\d-?[0-3]\d|[01]\d[0-3]\d|2\d[01]\d|00\d)(?![\w.])")
_HOST_SUFFIX = re.compile(r"-v\d+:\d+$|:(free|beta|latest)$")
_TOKEN = re.compile(r"(?:\d+x|a)?\d+(?:\.\d+)?[bke](?![a-z])|(?:fp|int|bf)\d+|\d+|[^\W\d_]+")
_ALTERNATIVES = re.compile(r"[,;&+]| or | and | / ")


@dataclass(frozen=True)
class ModelName:
    family: str
    version: tuple[int, ...]
    variants: frozenset[str]
    sizes: frozenset[str]
    other_words: frozenset[str]
    snapshot: str
    is_whole_family: bool

    @property
    def is_recognisable(self) -> bool:
        """`default` and `prod-chat` could be any model."""
        return self.family in FAMILIES or bool(self.family and self.version)


@lru_cache(maxsize=4096)
def parse(name: str) -> ModelName:
    text = _HOST_SUFFIX.sub("", re.sub("[‐-―]", "-", name.casefold().strip()))
    if re.search(r"/\D", text):
        text = text.rpartition("/")[2]
    snapshot = _SNAPSHOT.search(text)
    tokens = [token for token in _TOKEN.findall(_SNAPSHOT.sub("", text)) if token not in _FILLER]
    is_whole_family = "*" in text or not _FAMILY_WORDS.isdisjoint(tokens)
    tokens = [token for token in tokens if token not in _FAMILY_WORDS]
    if not CLAUDE_TIERS.isdisjoint(tokens) and "claude" not in tokens:
        tokens.insert(0, "claude")
    # What precedes a known family is its maker or its host.
    tokens = tokens[next((index for index, token in enumerate(tokens) if token in FAMILIES), 0) :]
    family = next((token for token in tokens if token.isalpha()), "")
    words = frozenset(token for token in tokens if not token.isdecimal()) - {family, "v"}
    sizes = frozenset(word for word in words if word[0].isdecimal() and word.endswith("b"))
    version = [int(token[:9]) for token in tokens if token.isdecimal()]
    return ModelName(
        family=family,
        version=tuple(version),
        variants=words & VARIANTS,
        sizes=sizes,
        other_words=words - VARIANTS - sizes,
        snapshot=snapshot[1].replace("-", "") if snapshot else "",
        is_whole_family=is_whole_family or not (version or sizes),
    )


def model_key(name: str) -> str:
    """The normal form that identifies a flow. Snapshots stay apart here, since a feature may run two."""
    model = parse(name)
    if not model.is_recognisable:
        return fold(name)
    words = sorted(model.variants | model.sizes | model.other_words)
    return " ".join(filter(None, [model.family, ".".join(map(str, model.version)), *words, model.snapshot]))


def compare_models(ours: str, named: str) -> Match:
    """Whether a model that we use is the one that a notice names."""
    if fold(ours) == fold(named):
        return Match.SAME
    return max(
        _compare(parse(one), parse(other)) for one in _alternatives(ours) for other in _alternatives(named)
    )


def _alternatives(name: str) -> list[str]:
    parts = _ALTERNATIVES.split(name) if sum(word in FAMILIES for word in fold(name).split()) < 2 else None
    parts = parts or re.split(rf"(?i)\W+(?=(?:{'|'.join(FAMILIES)})(?![a-z]))", name)
    return [part for part in parts if part.strip()] or [name]


def _compare(ours: ModelName, named: ModelName) -> Match:
    if ours.family != named.family:
        both_known = ours.family in FAMILIES and named.family in FAMILIES
        is_clear = (
            ours.is_recognisable and named.is_recognisable and not is_near_miss(ours.family, named.family)
        )
        # A name of our own, such as `support-v2`, may stand for any model.
        is_ours_alone = ours.family not in FAMILIES and named.family in FAMILIES and len(ours.family) > 1
        return Match.DIFFERENT if both_known or (is_clear and not is_ours_alone) else Match.UNCLEAR
    if named.is_whole_family and _covers(named, ours):
        return Match.SAME
    if ours.is_whole_family and _covers(ours, named):
        return Match.UNCLEAR
    if ours.is_whole_family and named.is_whole_family and not (ours.variants and named.variants):
        return Match.UNCLEAR
    if ours.variants != named.variants or (ours.sizes and named.sizes and ours.sizes != named.sizes):
        return Match.DIFFERENT
    if _trimmed(ours.version) != _trimmed(named.version):
        lost_its_dot = "".join(map(str, ours.version)) == "".join(map(str, named.version))
        has_stray_number = bool(ours.other_words) and ours.version[: len(named.version)] == named.version
        return Match.UNCLEAR if lost_its_dot or has_stray_number else Match.DIFFERENT
    is_as_specific = named.sizes <= ours.sizes and named.other_words <= ours.other_words
    return (
        Match.SAME
        if is_as_specific and ours.other_words - named.other_words <= SERVING_WORDS
        else Match.UNCLEAR
    )


def _covers(family: ModelName, model: ModelName) -> bool:
    return model.version[: len(family.version)] == family.version and family.variants <= model.variants


def _trimmed(version: tuple[int, ...]) -> tuple[int, ...]:
    return _trimmed(version[:-1]) if len(version) > 1 and version[-1] == 0 else version
