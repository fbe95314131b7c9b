from collections.abc import Iterator

from core import keys
from core.audit import chain
from core.errors import Refused
from core.models import AuditEntry, AuditHead, KeySet


def verify() -> AuditHead:
    """Return the head of a whole chain, or refuse, naming the first entry at fault."""
    # Both in one query: an action may append while this runs, and must not look like tampering.
    newest = AuditEntry.objects.order_by("-sequence").values("sequence")[:1]
    head = AuditHead.objects.annotate(newest=newest).first()
    if head is None:
        raise Refused("The head of the audit chain was removed.")
    entries = _entries(up_to=head.newest or 0)
    if found := chain.first_break(entries, head_sequence=head.sequence, head_hash=head.hash):
        raise Refused(found)
    if head.signature and not _has_our_signature(head):
        raise Refused(f"Audit entry {head.sequence} ends the chain, but this installation did not sign it.")
    return head


def _entries(*, up_to: int) -> Iterator[chain.StoredEntry]:
    columns = (*chain.Link._fields, "hash", "details__salt", "details__text")
    rows = AuditEntry.objects.filter(sequence__lte=up_to).order_by("sequence").values_list(*columns)
    for *link, entry_hash, salt, text in rows.iterator(chunk_size=2000):
        yield chain.StoredEntry(chain.Link(*link), entry_hash, salt, text)


def _has_our_signature(head: AuditHead) -> bool:
    # Replacing the keys is itself logged, so the head always carries the newest key's signature.
    statement = chain.head_statement(head.sequence, head.hash)
    return keys.is_signed_by(KeySet.objects.latest().public_key, statement, head.signature)
