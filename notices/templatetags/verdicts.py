from django import template
from django.utils.translation import gettext_lazy as _

from notices.exposure.result import Verdict

register = template.Library()
LABELS = {Verdict.IN_SCOPE: _("In scope"), Verdict.POSSIBLE: _("Possible"), Verdict.RULED_OUT: _("Ruled out")}


@register.filter
def verdict_label(verdict: Verdict) -> str:
    return str(LABELS[verdict])
