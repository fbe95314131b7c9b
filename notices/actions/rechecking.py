"""What a change to the register, a provider or a reading does to the notices that we already have."""

from datetime import date, timedelta

from django.db.models import Prefetch, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.access import Actor, Permission
from core.audit.log import Event, Log, acting
from core.times import day_of
from notices import hooks
from notices.actions.inbox import follow_reading, return_to_inbox
from notices.exposure.assess import Register, concerns_us
from notices.exposure.result import Exposure
from notices.loading import at_risk_under, load_outline, load_register, worst_of
from notices.models import NotAffectedDecision, Notice, Question, Reading
from notices.observed import providers_called
from vendors.models import Provider

REOPENED = Event("notice.reopened", _("made a change that reopened"))
ADVISORIES_RECONSIDERED_FOR = timedelta(days=90)


def recheck_decisions(actor: Actor) -> None:
    """Whatever left the inbox comes back if more is at risk than was then."""
    with acting(actor, Permission.CONTRIBUTE) as log:
        decided: list[NotAffectedDecision | Question] = [
            *NotAffectedDecision.objects.filter(reopened_at=None)
            .select_related("notice")
            .defer("exposure", "notice__text", "notice__search_text")
            .prefetch_related("notice__readings"),
            *Question.objects.filter(closed_at=None, notice__status=Notice.Status.ASKED).defer("exposure"),
        ]
        recent = Q(received_at__gt=timezone.now() - ADVISORIES_RECONSIDERED_FOR)
        undecided = Notice.objects.listed().filter(
            Q(status__in=[*Notice.OPEN, Notice.Status.BACKLOG]) | Q(recent, status=Notice.Status.UNRELATED),
            Q(is_security=True) | Q(is_revision_unchecked=True),
        )
        if decided:
            register = load_register()
            for decision in decided:
                _reopen_if_worse(log, decision, register)
        readings = Prefetch("readings", Reading.objects.select_related("provider"))
        if notices := list(undecided.prefetch_related(readings, "overrides")):
            outline = register if decided else load_outline()
            called = providers_called()
            for notice in notices:
                _rank_again(log, notice, outline, called)
        log.announce(hooks.exposure_may_have_changed)


def _reopen_if_worse(log: Log, decision: NotAffectedDecision | Question, register: Register) -> None:
    notice = decision.notice
    now = at_risk_under(notice.reading, register)
    if worse := now.touched and now.beyond(Exposure.from_json(decision.exposure)):
        return_to_inbox(notice)
        log.record(REOPENED, notice, after={"flows": [line.flow.feature for line in worse]})


def _rank_again(log: Log, notice: Notice, register: Register, called: set[int]) -> None:
    is_unrelated = notice.status == Notice.Status.UNRELATED
    if is_unrelated:
        if not concerns_us(notice.reading.scope, register, called=called):
            return
        return_to_inbox(notice)
        log.record(REOPENED, notice)
    worst = worst_of(notice.reading, register)
    if notice.is_revision_unchecked:
        worst = max(worst, worst_of(notice.newest_reading, register), key=lambda verdict: verdict.strength)
    if is_unrelated or worst.strength != notice.worst:
        follow_reading(notice, worst)


def is_day_in_question(day: date) -> bool:
    """Any reading will do, since checking once too often does no harm."""
    weighed = Reading.objects.filter(is_security=True).exclude(notice__status=Notice.Status.FILED)
    if weighed.exclude(components=[]).exists() and Provider.objects.exclude(components=[]).exists():
        return True
    ends = weighed.values_list("window_end", flat=True).distinct()
    return any(end is None or day_of(end) + timedelta(days=2) >= day for end in ends)
