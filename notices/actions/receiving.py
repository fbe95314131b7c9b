"""Taking notices in. One that its publisher has edited becomes a revision."""

import hashlib
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from typing import Literal

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core import files
from core.access import Actor, Permission, require
from core.audit.log import Event, Log, acting
from core.tabular.cells import known
from core.text import one_line
from notices import hooks, reader
from notices.actions.reading import check_receipt, correct_receipt
from notices.actions.triage import await_decision
from notices.differences import wording_of
from notices.formats import read_entries
from notices.formats.entry import Entry
from notices.loading import load_vocabulary
from notices.models import Notice, Reading
from vendors.actions.providers import find_or_add_provider

RECEIVED = Event("notice.received", _("added the notice"))
REVISED = Event("notice.revised", _("added a revision of"))
READING_PROPOSED = Event("reading.proposed", _("was offered a reading of"))


@dataclass(frozen=True)
class Ingested:
    notice: Notice
    status: Literal["new", "updated", "unchanged"]


@dataclass(frozen=True)
class _Arrival:
    entry: Entry
    proposal: reader.Proposal
    original: str
    received_at: datetime

    @property
    def identity(self) -> str:
        words = f"key\n{self.entry.key}" if self.entry.key else one_line(self.entry.text)
        return hashlib.sha256(words.encode()).hexdigest()

    @property
    def title(self) -> str:
        return self.proposal.title or str(_("Untitled notice"))


def ingest(
    content: bytes, *, provider: str = "", received_at: datetime | None = None, actor: Actor
) -> list[Ingested]:
    """Keep each notice of a file, and propose its reading. All are read before any is kept."""
    require(actor, Permission.CONTRIBUTE)
    received_at, provider = received_at or timezone.now(), known(provider)
    check_receipt(received_at)
    entries, vocabulary = read_entries(content), load_vocabulary()
    proposals = [_read(entry, vocabulary, received_at, provider) for entry in entries]
    original = files.store(content)
    # A transaction for each, so that a long feed keeps nobody waiting.
    return [
        _keep(_Arrival(entry, proposal, original, received_at), provider, actor)
        for entry, proposal in zip(entries, proposals, strict=True)
    ]


def _read(
    entry: Entry, vocabulary: reader.Vocabulary, received_at: datetime, provider: str
) -> reader.Proposal:
    """A date with no year is counted back from when the entry was written, which may be years ago."""
    written = entry.updated_at or entry.published_at or received_at
    proposal = reader.read(entry.text, vocabulary, received_on=written.date(), provider=provider)
    return (
        _as_security(proposal, _("Its source marks it as a security matter."))
        if entry.is_security
        else proposal
    )


def _as_security(proposal: reader.Proposal, grounds: object) -> reader.Proposal:
    if proposal.scope.is_security:
        return proposal
    scope = replace(proposal.scope, is_security=True)
    return replace(proposal, scope=scope, notes={**proposal.notes, "is_security": str(grounds)})


def _keep(arrival: _Arrival, provider: str, actor: Actor) -> Ingested:
    with acting(actor, Permission.CONTRIBUTE) as log:
        if provider:
            scope = replace(
                arrival.proposal.scope, provider_id=find_or_add_provider(provider, actor=actor).pk
            )
            arrival = replace(arrival, proposal=replace(arrival.proposal, scope=scope))
        if not (notice := Notice.objects.filter(identity=arrival.identity).first()):
            return Ingested(_add(log, arrival), "new")
        if is_earlier := arrival.received_at < notice.received_at:
            correct_receipt(
                notice, received_at=arrival.received_at, reason="It was added again.", actor=actor
            )
        is_same = wording_of(arrival.entry.text) == wording_of(notice.text)
        if not is_same and not _is_outdated(arrival.entry, notice):
            _revise(log, notice, arrival)
            return Ingested(notice, "updated")
        # Adding it again can supply the provider. What a person confirmed stays.
        reading = notice.reading
        names_provider = is_same and provider and reading.provider_id != arrival.proposal.scope.provider_id
        if names_provider and not reading.is_confirmed:
            _propose(log, notice, arrival.proposal)
            log.announce(hooks.exposure_may_have_changed)
    return Ingested(notice, "updated" if is_earlier or notice.reading != reading else "unchanged")


def _is_outdated(entry: Entry, notice: Notice) -> bool:
    """Publishers edit without moving the time, so only a wording that we have had can be an old one."""
    newest = notice.revisions.exclude(updated_at=None).order_by("updated_at").last()
    if entry.updated_at and newest and newest.updated_at and entry.updated_at > newest.updated_at:
        return False
    return wording_of(entry.text) in map(wording_of, notice.revisions.values_list("text", flat=True))


def _add(log: Log, arrival: _Arrival) -> Notice:
    is_filed = arrival.entry.is_from_feed and not arrival.proposal.scope.is_security
    notice = Notice.objects.create(
        identity=arrival.identity,
        title=arrival.title,
        text=arrival.entry.text,
        published_at=arrival.entry.published_at,
        received_at=arrival.received_at,
        status=Notice.Status.FILED if is_filed else Notice.Status.WAITING,
    )
    _add_revision(notice, arrival)
    log.record(RECEIVED, notice, after={"original": arrival.original, "received_at": arrival.received_at})
    _propose(log, notice, arrival.proposal)
    return notice


def _add_revision(notice: Notice, arrival: _Arrival) -> None:
    notice.revisions.create(
        text=arrival.entry.text,
        original=arrival.original,
        updated_at=arrival.entry.updated_at,
        received_at=arrival.received_at,
    )


def _revise(log: Log, notice: Notice, arrival: _Arrival) -> None:
    proposal, reading = arrival.proposal, notice.reading
    if reading.is_security:
        # Some feeds give only the latest update, and "Resolved" must not file a breach away.
        proposal = _as_security(proposal, _("An earlier wording was about security."))
    if not proposal.scope.provider_id:
        proposal = replace(proposal, scope=replace(proposal.scope, provider_id=reading.scope.provider_id))
    log.record(
        REVISED,
        notice,
        before={"title": notice.title},
        after={"title": arrival.title, "original": arrival.original},
    )
    notice.title, notice.text = arrival.title, arrival.entry.text
    if proposal.scope.is_security:
        notice.is_revision_unchecked |= reading.is_confirmed or notice.status == Notice.Status.INCIDENT
        if notice.status != Notice.Status.INCIDENT:
            notice.status = Notice.Status.WAITING
            notice.decisions.filter(reopened_at=None).update(reopened_at=timezone.now())
    notice.save()
    _add_revision(notice, arrival)
    _propose(log, notice, proposal, since=arrival.received_at)
    if notice.status == Notice.Status.INCIDENT:
        log.announce(hooks.exposure_may_have_changed)


def _propose(log: Log, notice: Notice, proposal: reader.Proposal, *, since: datetime | None = None) -> None:
    proposed = Reading.objects.create(
        notice=notice, evidence=proposal.evidence, notes=proposal.notes, **asdict(proposal.scope)
    )
    vars(notice).pop("reading", None)
    log.record(READING_PROPOSED, notice, after=proposed.as_values())
    await_decision(notice, since=since)
