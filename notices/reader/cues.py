"""The wording that the reader listens for."""

import re


def any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b", re.I)


OTHER_TENANTS = any_of(
    r"(?:an)?other (?:\w+ )?(?:customer|user|tenant|account|organi[sz]ation|client|team|workspace)s?",
    r"(?:different|wrong|unrelated) (?:customer|user|tenant|account|organi[sz]ation|client|workspace)s?",
    r"cross[- ](?:tenant|customer|user|account|request|session|organi[sz]ation|org)",
    r"(?:between|across) (?:customers|tenants|users|accounts|organi[sz]ations)",
    r"(?:tenant|customer|request) isolation",
    r"some(?:one|body) else",
)

IMPACT = any_of(
    r"affect(?:ed|ing|s)?",
    r"impact(?:ed|ing|s)?",
    r"expos(?:e|ed|es|ing|ure)",
    r"leak(?:ed|ing|s|age)?",
    r"compromis(?:e|ed)",
    r"breach(?:ed)?",
    r"exfiltrat\w+",
    r"stole|stolen",
    r"disclosed to|(?:visible|readable|accessible) (?:to|by|from|without)",
    r"(?:publicly|openly) (?:accessible|readable|available|visible)",
    r"unauthori[sz]ed|without authori[sz]ation|(?:gained|had|obtained) access|accessed",
    r"vulnerable",
    r"(?:limited|isolated|confined) to",
    r"in scope",
    r"(?:mistakenly|accidentally|inadvertently|incorrectly|unintentionally|wrongly) \w+ed",
    OTHER_TENANTS.pattern,
)
"""Says that something was affected. Only such a sentence may narrow the scope."""

TROUBLE = any_of(
    r"also|as well|too|likewise|same|in addition|additionally",
    r"(?:the|this|that) (?:bug|issue|flaw|fault|defect|problem|incident|vulnerability|misconfiguration)",
    r"(?:requests?|prompts?|calls?|traffic) (?:sent |made )?to|responses? from|(?:customers|users) (?:of|using)",
    r"investigating|involved",
)
"""Too weak to narrow the scope, but enough to widen one that is already narrowed."""

DENIAL = any_of(
    r"unaffected|unimpacted",
    r"(?:not|never|nor|\w+n't) (?:\w+ ){0,3}?(?:affect|impact|expos|involv|compromis|leak|access|vulnerab|breach"
    r"|view|susceptib|in scope|at risk|disclos|exfiltrat|visib)\w*",
    r"no (?:\w+ )?(?:evidence|indication|sign|signs|impact|exposure)",
    r"(?:no|neither|none)(?! (?:later|earlier|more|fewer|less|longer|action|authentication|password\b(?! was)))"
    r" [^;]{0,160}?(?:was|were|is|are|has been|have been|could be) (?:\w+ )?(?:affected|impacted|exposed|compromised"
    r"|accessed|accessible|involved|leaked|disclosed|viewed|visible)",
    r"no other",
    r"^\s?(?:not(?! only)|unlike|except|other than|apart from|rather than)",
)

LIST_HEADING = re.compile(
    r"(?:(?:not |un)?(?:affected|impacted)(?: \w+){0,3}|\w+ (?:not )?(?:affected|impacted))\.?", re.I
)

AFTERMATH = any_of(
    r"notif\w+|contact(?:ed|ing)|inform(?:ed|ing)|e-?mailed|reach(?:ed|ing) out",
    r"investigat(?:ed|ing)|review(?:ed|ing)|audit(?:ed|ing)|analy[sz](?:ed|ing)",
    r"roll(?:ed|ing) (?:out|to)|harden\w+|rotat(?:ed|ing)|revok(?:ed|ing)|publish\w+|remediat(?:ed|ing)",
)
"""What a provider does once it knows. Its dates are not the window."""
