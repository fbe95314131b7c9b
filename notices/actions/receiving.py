"""Taking notices in. One that its publisher has edited becomes a revision."""

from dataclasses import asdict, dataclass, replace
from datetime import datetime
from typing import Literal

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core import files
from core.access import SYSTEM, Actor, Permission, require
from core.audit.log import Event, Log, acting
from core.models.base import URL_LENGTH
from core.outbound import web
from core.tabular.cells import known
from core.text import distinct
from notices import hooks
from notices.actions.inbox import follow_reading, return_to_inbox, settle
from notices.actions.reading import check_receipt, correct_receipt
from notices.actions.rechecking import recheck_decisions
from notices.arrivals import Arrival, Delivery, Intake, as_security
from notices.differences import changes, is_reflected, wording_of
from notices.exposure.result import Verdict
from notices.formats import read_entries
from notices.formats.entry import Entry
from notices.loading import worst_of
from notices.models import Notice, Reading, Source
from notices.reader.subject import Subject
from vendors.actions.providers import find_or_add_provider

RECEIVED = Event("notice.received", _("added the notice"))
REVISED = Event("notice.revised", _("added a revision of"))
RETRIEVED = Event("notice.retrieved", _("brought back the filed notice"))
READING_PROPOSED = Event("reading.proposed", _("was offered a reading of"))


@dataclass(frozen=True)
class Ingested:
    notice: Notice
    status: Literal["new", "updated", "unchanged"]


def ingest(
    content: bytes | None,
    *,
    url: str = "",
    provider: str = "",
    received_at: datetime | None = None,
    is_drill: bool = False,
    actor: Actor,
) -> list[Ingested]:
    """Add by hand. With no content the address is fetched; with some, it is only checked for edits."""
    require(actor, Permission.CONTRIBUTE)
    if received_at:
        check_receipt(received_at)
    fetched_from = url if content is None else ""
    content = web.get(url).content if content is None else content
    entries = read_entries(content, url=fetched_from, zone=timezone.get_current_timezone())
    # Only a person's address is contacted, and none that a file names.
    entries = [replace(entry, link=url * (len(entries) == 1)) for entry in entries]
    intake = Intake(provider=known(provider), received_at=received_at, is_drill=is_drill)
    return take_in(Delivery(content, entries), intake, actor=actor)


def take_in(delivery: Delivery, intake: Intake, *, actor: Actor) -> list[Ingested]:
    """All are read before any is kept. Each has its own transaction, so a long feed keeps nobody waiting."""
    arrivals = intake.read(delivery)
    original = files.store(delivery.content) if arrivals else ""
    return [_Keeper(intake, arrival, original, actor).keep() for arrival in arrivals]


def revise_from_page(notice: Notice, entry: Entry, content: bytes) -> None:
    """`entry` is the notice's own page, with what that said before."""
    publisher = notice.source.publisher if notice.source else None
    intake = Intake(publisher_id=publisher.pk if publisher else None)
    (arrival,) = intake.read(Delivery(content, [entry]))
    keeper = _Keeper(intake, arrival, files.store(content), SYSTEM)
    with acting(SYSTEM, Permission.CONTRIBUTE) as log:
        notice.refresh_from_db()
        if not is_reflected(changes(entry.earlier_text, entry.text), notice.text):
            keeper.revise(log, notice)


class _Keeper:
    def __init__(self, intake: Intake, arrival: Arrival, original: str, actor: Actor) -> None:
        self.intake, self.arrival, self.original, self.actor = intake, arrival, original, actor
        self.entry, self.proposal = arrival.entry, arrival.proposal
        self.status = intake.status(arrival)
        if self.proposal.scope.is_security:
            # Loading it is too slow for the transaction.
            intake.register()

    def keep(self) -> Ingested:
        arrival = self.arrival
        with acting(self.actor, Permission.CONTRIBUTE) as log:
            if self.intake.provider:
                self._attribute_to(find_or_add_provider(self.intake.provider, actor=self.actor).pk)
            if not (notice := Notice.objects.filter(identity=arrival.identity).first() or self._renumbered()):
                return Ingested(self._add(log), "new")
            if is_earlier := arrival.received_at < notice.received_at:
                correct_receipt(
                    notice, received_at=arrival.received_at, reason="It was added again.", actor=self.actor
                )
            if self._is_revision_of(notice):
                self.revise(log, notice)
                return Ingested(notice, "updated")
            is_completed = self._complete(log, notice) | self._retrieve(log, notice)
        return Ingested(notice, "updated" if is_earlier or is_completed else "unchanged")

    def _renumbered(self) -> Notice | None:
        """A feed that moves to another host gives all of its entries new IDs."""
        source, published_at = self.intake.source, self.entry.published_at
        if not (source and published_at and self.entry.key):
            return None
        twins = source.notices.filter(title=self.arrival.title, published_at=published_at, is_security=True)
        twins = twins.filter(received_at__lt=self.intake.began_at)
        return next((one for one in twins if wording_of(one.text) == wording_of(self.entry.text)), None)

    def _attribute_to(self, provider_id: int | None) -> None:
        if provider_id != self.proposal.scope.provider_id:
            scope = replace(self.proposal.scope, provider_id=provider_id, is_about_software=False)
            self.proposal = replace(self.proposal, scope=scope)

    def _add(self, log: Log) -> Notice:
        notice = Notice.objects.create(
            identity=self.arrival.identity,
            title=self.arrival.title,
            text=self.entry.text,
            source=self.intake.source,
            url=self._link,
            sender=self.entry.sender[:200],
            published_at=self.entry.published_at,
            received_at=self.arrival.received_at,
            is_drill=self.intake.is_drill,
            is_outage=self.proposal.subject is Subject.OUTAGE,
            status=self.status,
        )
        self._add_revision(notice)
        log.record(RECEIVED, notice, after={"original": self.original, "received_at": notice.received_at})
        self._propose(log, notice)
        return notice

    @property
    def _link(self) -> str:
        link = self.entry.link
        return link if link.startswith(("https://", "http://")) and len(link) <= URL_LENGTH else ""

    def _is_revision_of(self, notice: Notice) -> bool:
        entry, wording = self.entry, wording_of(self.entry.text)
        if wording == wording_of(notice.text):
            return False
        # A teaser is no correction of the article, though it may be the first sign of a breach.
        if entry.is_teaser and entry.is_incomplete:
            return self.proposal.scope.is_security and not notice.is_security
        revisions = list(notice.revisions.all())
        delivered = [one for one in revisions if not one.earlier_text]
        if (
            delivered
            and delivered[-1] != revisions[-1]
            and is_reflected(changes(delivered[-1].text, entry.text), notice.text)
        ):
            return False
        # Publishers edit without moving the time, so only a wording that we have had can be an old one.
        newest = max((one.updated_at for one in revisions if one.updated_at), default=None)
        is_newer = entry.updated_at and newest and entry.updated_at > newest
        return bool(is_newer) or all(wording_of(one.text) != wording for one in revisions)

    def _complete(self, log: Log, notice: Notice) -> bool:
        """Adding it again can supply its address or its provider. What a person confirmed stays."""
        reading, provider_id = notice.reading, self.proposal.scope.provider_id
        if self._link and not notice.url:
            notice.url = self._link
            notice.save(update_fields=["url"])
            follow_reading(notice, notice.worst_verdict)
        is_told = self.intake.provider or (self.intake.publisher_id and not reading.provider_id)
        is_same = wording_of(self.entry.text) == wording_of(notice.text)
        if not (is_told and is_same) or reading.is_confirmed or reading.provider_id == provider_id:
            return False
        self._stay_security(notice)
        # Nobody has yet said that the earlier one was wrong, so its flows stay possible.
        scope = self.proposal.scope
        others = distinct(
            [*scope.other_providers, *reading.other_providers, *filter(None, [str(reading.provider or "")])]
        )
        self.proposal = replace(self.proposal, scope=replace(scope, other_providers=tuple(others)))
        if notice.revisions.count() > 1:
            self._keep_the_earlier_scope(notice)
        self._propose(log, notice)
        recheck_decisions(log.actor)
        return True

    def _retrieve(self, log: Log, notice: Notice) -> bool:
        """What one source filed is news when a person, or the provider's own feed, brings it."""
        is_unrelated = notice.status == Notice.Status.UNRELATED
        is_asked_for = notice.status == Notice.Status.BACKLOG and not self.intake.source
        if self.status == Notice.Status.BACKLOG and is_unrelated:
            settle(notice, self.status)
        elif self.status == Notice.Status.WAITING and (is_unrelated or is_asked_for):
            return_to_inbox(notice)
        else:
            return False
        follow_reading(notice, self._worst_of(notice.reading))
        log.record(RETRIEVED, notice)
        return True

    def _stay_security(self, notice: Notice) -> None:
        """Some feeds give only the latest update, and "Resolved" must not file a breach away."""
        if notice.is_security and not self.proposal.scope.is_security:
            self.proposal = as_security(self.proposal, str(_("An earlier wording was about security.")))

    def revise(self, log: Log, notice: Notice) -> None:
        self._stay_security(notice)
        self._attribute_to(self.proposal.scope.provider_id or notice.reading.scope.provider_id)
        self._keep_the_earlier_scope(notice)
        before = {"title": notice.title, "received_at": notice.received_at}
        notice.text = self.entry.text
        notice.title = notice.title if self.entry.earlier_text else self.arrival.title
        if self.proposal.scope.is_security:
            self._reopen(notice)
        elif notice.status == Notice.Status.WAITING and not notice.reading.is_confirmed:
            # It may have waited only because its article was missing.
            notice.status = self.status
        notice.save()
        after = {"title": notice.title, "received_at": notice.received_at, "original": self.original}
        log.record(REVISED, notice, before=before, after=after)
        self._add_revision(notice)
        self._propose(log, notice, since=self.arrival.received_at)
        if notice.status == Notice.Status.INCIDENT:
            log.announce(hooks.exposure_may_have_changed)

    def _keep_the_earlier_scope(self, notice: Notice) -> None:
        """An update may say only what "also" was exposed, so only a person narrows a reading."""
        earlier, proposal = notice.last_proposal, self.proposal
        if earlier.is_security:
            scope = earlier.scope.widened_by(proposal.scope, blank_is_unknown=True)
            if earlier.provider and earlier.scope.provider_id != scope.provider_id:
                scope = replace(scope, other_providers=(*scope.other_providers, earlier.provider.name))
            kept = (name for name in asdict(scope) if getattr(scope, name) != getattr(proposal.scope, name))
            notes = dict.fromkeys(kept, str(_("This includes what an earlier wording said.")))
            if proposal.scope.content_denial:
                notes["content_denial"] = (
                    _("If this still holds, quote it: %s") % proposal.scope.content_denial
                )
            self.proposal = replace(proposal, scope=scope, notes=proposal.notes | notes)

    def _reopen(self, notice: Notice) -> None:
        is_catching_up = self.status == Notice.Status.BACKLOG and notice.source == self.intake.source
        is_still_unrelated = self.status == notice.status == Notice.Status.UNRELATED
        if is_still_unrelated or (is_catching_up and notice.status in Notice.FILED_AWAY):
            notice.status = self.status
            return
        if notice.status == Notice.Status.FILED and not notice.deadline:
            # An outage told us of no breach, so the clock counts from the wording that does.
            notice.received_at = self.arrival.received_at
        notice.is_revision_unchecked |= notice.reading.is_confirmed or notice.status == Notice.Status.INCIDENT
        if notice.status != Notice.Status.INCIDENT:
            notice.status = Notice.Status.WAITING
            notice.decisions.filter(reopened_at=None).update(reopened_at=timezone.now())

    def _add_revision(self, notice: Notice) -> None:
        notice.revisions.create(
            text=self.entry.text,
            earlier_text=self.entry.earlier_text,
            original=self.original,
            is_original_secret=bool(self.intake.source and self.intake.source.kind == Source.Kind.WEBHOOK),
            updated_at=self.entry.updated_at,
            received_at=self.arrival.received_at,
        )

    def _worst_of(self, reading: Reading) -> Verdict:
        return worst_of(reading, self.intake.register(knowing=reading.provider_id))

    def _propose(self, log: Log, notice: Notice, *, since: datetime | None = None) -> None:
        proposal = self.proposal
        proposed = Reading.objects.create(
            notice=notice, evidence=proposal.evidence, notes=proposal.notes, **asdict(proposal.scope)
        )
        vars(notice).pop("reading", None)
        log.record(READING_PROPOSED, notice, after=proposed.as_values())
        worst = self._worst_of(proposed)
        if notice.reading != proposed:
            worst = max(worst, notice.worst_verdict, key=lambda verdict: verdict.strength)
        follow_reading(notice, worst, since=since)
