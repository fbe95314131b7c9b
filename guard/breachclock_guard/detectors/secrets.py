"""Keys and tokens, by their issuer's prefix or by the name that they are assigned to. Never by entropy."""

import re
import string
from collections.abc import Iterator

from breachclock_guard.detectors.context import Span, byte_table

_TOKENS = byte_table(t=string.ascii_letters + string.digits + "_-.")
_LONG = b"t" * 20
_BY_PREFIX = re.compile(
    r"""(?<![A-Za-z0-9])(?:
      sk-(?=[\w-]{0,80}?[A-Za-z0-9]{16})[\w-]{20,}+                   # OpenAI, Anthropic and their like
    | (?:[sr]k_(?:live|test|prod)|whsec)_[A-Za-z0-9+/=]{16,}+         # Stripe
    | (?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Za-z0-9])              # AWS
    | gh[pousr]_[A-Za-z0-9]{30,}+ | github_pat_\w{22,}+ | gl(?:pat|dt|rt)-[\w-]{20,}+
    | AIza[\w-]{35,}+ | ya29\.[\w.-]{20,}+ | GOCSPX-[\w-]{20,}+       # Google
    | (?:xox[abeoprs]|xapp)-[0-9][\w-]{15,}+                          # Slack
    | (?:hf|gsk|npm|r8|shp(?:at|ca|ss)|do[opr]_v1|lin_api|ntn|bclk)_[A-Za-z0-9]{30,}+
    | (?:xai|pplx)-[A-Za-z0-9]{30,}+ | pypi-AgE[\w-]{40,}+ | hv[sb]\.[\w-]{24,}+
    | SG\.[\w-]{20,24}\.[\w-]{40,}+                                   # SendGrid
    | (?<![_-])eyJ[\w-]{8,}+\.(?:[\w-]*+\.){1,3}[\w-]*+               # JWT
    )""",
    re.VERBOSE | re.ASCII,
)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    # One that was cut off before its last line is still a secret.
    r"(?:(?:[\w\s+/=:,.]|-(?!----))*+-----END [A-Z0-9 ]{0,50}-----|(?:\s*+[A-Za-z0-9+/=]{16,}+)++)",
    re.ASCII,
)
_IN_URL = re.compile(
    r"://(?:[\w.%+-]{0,128}+:([^\s/@\"'<>${}]{1,256}+)@|hooks\.slack\.com/services/([\w/]{20,200}))"
)
_PASSWORD = re.compile(b"w(?<=[sp]w)(?:(?<=passw)(?:or)?d|(?<=pw)d)")
_OTHER_NAMES = (
    re.compile(b"cret(?<=secret)"),
    re.compile(b"ke(?:n(?<=token)|(?P<key>y))"),
)
"""Each begins at a rare letter, since `re` stops wherever it meets the first."""
_KEY_OF = re.compile(rb"(?:api|access|account|secret|private|auth|signing|encryption)[_-]?\Z")
_ASSIGNED = re.compile(r"""["']{0,2} ?(?:[:=]|=>| is:?) ?["']{0,2}([^\s"'`,;&<>(){}\[\]]{6,512}+)(?![(\[])""")
_AUTHORISATION = re.compile(r"B(?:earer|asic) ([\w.~+/-]{16,}+=*)", re.ASCII)
_WORDS = re.compile(r"[A-Za-z_-](?:[a-z_-]+|[A-Z_-]+)")
_REFERENCE = re.compile(r"[$%/]|[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+\Z|(?i:bclkcanary)")


def find(text: str, ascii_text: bytes) -> Iterator[Span]:
    outline, end = ascii_text.translate(_TOKENS) + b" ", 0
    while (start := outline.find(_LONG, end)) >= 0:
        end = outline.find(b" ", start)
        while start < end and (match := _BY_PREFIX.search(text, start, end)):
            # Again without the bound, since some formats go on with other characters.
            match = _BY_PREFIX.match(text, match.start()) or match
            start = match.end()
            yield (match.start(), start, "secret")
        end = max(start, end)
    if b"PRIVATE KEY" in ascii_text:
        yield from ((*match.span(), "secret") for match in _PRIVATE_KEY.finditer(text))
    for match in _IN_URL.finditer(text):
        yield (*match.span(match.lastindex or 0), "secret")
    for match in _AUTHORISATION.finditer(text):
        if not _WORDS.fullmatch(match[1]):
            yield (*match.span(1), "secret")
    yield from _assigned(text, ascii_text.lower())


def _assigned(text: str, lower: bytes) -> Iterator[Span]:
    for names in (_PASSWORD, *_OTHER_NAMES):
        shortest, end = 6 if names is _PASSWORD else 16, 0
        for name in names.finditer(lower):
            start = name.start()
            if start < end or not (match := _ASSIGNED.match(text, name.end())):
                continue
            if name.lastgroup == "key" and not _KEY_OF.search(lower, max(start - 11, 0), start):
                continue
            value = match[1].rstrip(".")
            # A word or a reference to a variable is no secret.
            if len(value) >= shortest and any(map(str.isdigit, value)) and not _REFERENCE.match(value):
                end = match.start(1) + len(value)
                yield (match.start(1), end, "secret")
