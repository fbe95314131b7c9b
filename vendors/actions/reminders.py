"""Remind staff of objection periods, of answers that have come, and of those that have not."""

from datetime import timedelta

from django.utils.translation import gettext_lazy as _

from core.access import Actor
from core.models import LegalEntity
from core.reminders.series import Awaited, Series, noon_on
from vendors.models import Invitation, Questionnaire, SubprocessorList
from vendors.subprocessors import objection_period

# The first step lies far back, so that a new period is announced at once.
OBJECTIONS = Series(
    "OBJECTION",
    _("Decide whether to object to a new subprocessor"),
    (1000, 14, 7, 3, 1, 0),
    timedelta(days=1),
)
UNANSWERED = Series("UNANSWERED", _("Chase or revoke a vendor's link that expired unanswered"), (0,))
ANSWERED = Series("ANSWERS", _("Read and mark a vendor's answers"), (7, 0))


def refresh(actor: Actor) -> None:
    zone = LegalEntity.main().zone
    OBJECTIONS.keep(
        {
            one.pk: Awaited(noon_on(period.last_day, zone), one.get_absolute_url(), is_routine=period.is_ours)
            for one in SubprocessorList.objects.filter(awaits_response=True).defer("entries")
            for period in [objection_period(one)]
        }
    )
    unanswered, answered = {}, {}
    unmarked = set(Questionnaire.objects.filter(answers__mark="", renewals=None).values_list("pk", flat=True))
    for invitation in Invitation.objects.filter(revoked_at=None).defer("receipt"):
        pk, person_id = invitation.questionnaire_id, invitation.invited_by_id
        link = Questionnaire(pk=pk).get_absolute_url()
        if not invitation.submitted_at:
            unanswered[pk] = Awaited(invitation.expires_at, link, person_id)
        elif pk in unmarked:
            answered[pk] = Awaited(invitation.submitted_at + timedelta(days=7), link, person_id)
    UNANSWERED.keep(unanswered)
    ANSWERED.keep(answered)
