"""The review checklist, worked out from a provider's records. What is not recorded is never in order."""

from reviews.checklist import contradictions, records, transfers
from reviews.checklist.dossier import Dossier
from reviews.checklist.result import Section


def build(dossier: Dossier) -> list[Section]:
    parts = {
        "contradictions": ("Contradictions", contradictions.find),
        "answers": ("The five answers", records.answers),
        "contract": ("Contract terms", records.contract_terms),
        "article_28": ("Article 28", records.article_28),
        "subprocessors": ("Subprocessors", records.subprocessors),
        "transfers": ("Transfers", transfers.check),
        "certificates": ("Certificates", records.certificates),
        "notices": ("Security notices", records.notices),
    }
    return [Section(key, title, tuple(check(dossier))) for key, (title, check) in parts.items()]


__all__ = ["Section", "build"]
