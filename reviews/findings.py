"""What the reviews leave to be mended, for Today."""

from collections.abc import Iterator

from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from core.models import Message
from core.readiness import Finding, Severity
from core.remembering import until_changed
from core.text import some_of
from core.times import show_day
from reviews.actions.reminders import RENEWALS
from reviews.states import State, under_review
from vendors.models import Certificate, Contract, Invitation, SubprocessorList
from vendors.subprocessors import objection_period


def findings() -> Iterator[Finding]:
    yield from _undelivered()
    for listing in SubprocessorList.objects.filter(awaits_response=True).select_related("provider"):
        words = {"provider": listing.provider, "day": show_day(objection_period(listing).last_day)}
        text = (
            _("%(provider)s has new subprocessors or locations. The last day to object is %(day)s.") % words
        )
        yield Finding(text, _("See the list"), listing.get_absolute_url(), Severity.WARNING)
    for invitation in Invitation.objects.awaiting_marks().select_related("questionnaire__provider"):
        text = _("%s has answered, and the answers are not all marked.") % invitation.questionnaire.provider
        yield Finding(text, _("Read them"), invitation.questionnaire.get_absolute_url())
    yield from _renewals()
    yield from _lapsed()


@until_changed()
def _lapsed() -> list[Finding]:
    return list(_expired_or_reopened())


def _expired_or_reopened() -> Iterator[Finding]:
    states: dict[str, str] = dict(under_review().values_list("name", "state"))  # type: ignore[misc]
    for state, sentence in (
        (State.REOPENED, _("Reopened reviews: %s.")),
        (State.EXPIRED, _("Expired approvals: %s.")),
    ):
        if names := [name for name, found in states.items() if found == state]:
            yield Finding(
                sentence % some_of(names), _("Review them"), f"{reverse('reviews:reviews')}?state={state}"
            )
    for one in Certificate.objects.select_related("provider").newest():
        if one.provider.name in states and not one.is_valid_on(timezone.localdate()):
            text = _("%(provider)s's %(certificate)s has expired.") % {
                "provider": one.provider,
                "certificate": one,
            }
            yield Finding(text, _("See it"), one.provider.get_absolute_url())


def _renewals() -> Iterator[Finding]:
    due = RENEWALS.begun()
    for contract in Contract.objects.filter(pk__in=due).select_related("provider"):
        words = {"provider": contract.provider, "day": show_day(timezone.localdate(due[contract.pk]))}
        text = _("The contract with %(provider)s renews or ends. The last day to act is %(day)s.") % words
        yield Finding(text, _("See it"), contract.get_absolute_url())


def _undelivered() -> Iterator[Finding]:
    messages = Message.objects.filter(letter__isnull=False, is_current=True).exclude(error="")
    failed = Invitation.objects.working().filter(deadline__in=messages.values("deadline"))
    for invitation in failed.select_related("questionnaire__provider"):
        text = _("The questionnaire's link could not be mailed to %s.") % invitation.questionnaire.provider
        yield Finding(text, _("See why"), invitation.questionnaire.get_absolute_url(), Severity.WARNING)
