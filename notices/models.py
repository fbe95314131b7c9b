from dataclasses import fields
from functools import cached_property
from itertools import pairwise
from typing import Any

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.models import Deadline, User
from core.models.base import NAME_LENGTH, BoundField, DerivedKey
from core.text import name_key
from notices.differences import Changes, changes
from notices.scope import Direction, Scope
from register.models import FlowPeriod
from vendors.models import Provider


class Notice(models.Model):
    class Status(models.TextChoices):
        WAITING = "waiting", _("Awaiting a decision")
        INCIDENT = "incident", _("Incident opened")
        NOT_AFFECTED = "not_affected", _("Not affected")
        FILED = "filed", _("Filed: not about security")

    identity = models.CharField(
        max_length=64, unique=True, help_text="The hash of its source and ID, or else of its words."
    )
    title = models.CharField(max_length=NAME_LENGTH)
    text = models.TextField(help_text="That of its newest revision.")
    published_at = models.DateTimeField(null=True)
    received_at = models.DateTimeField()
    is_revision_unchecked = models.BooleanField(default=False, help_text="It came after a person had acted.")
    status = models.CharField(max_length=20, choices=Status, default=Status.WAITING)
    deadline = models.OneToOneField(Deadline, models.PROTECT, null=True, related_name="+")
    search_text = DerivedKey(method="derive_search_text")

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("notices:notice", args=[self.pk])

    def derive_search_text(self) -> str:
        return name_key(self.title)

    @property
    def reference(self) -> str:
        return f"NOTICE-{self.pk}"

    @cached_property
    def reading(self) -> "Reading":
        """The newest reading that a person confirmed or, failing that, the newest proposal."""
        return max(self.readings.all(), key=lambda reading: (reading.is_confirmed, reading.pk))

    @property
    def is_checked(self) -> bool:
        """A person has confirmed a reading of its present wording."""
        return self.reading.is_confirmed and not self.is_revision_unchecked

    @property
    def newest_reading(self) -> "Reading":
        """After a revision it is a proposal, which never takes the place of a confirmed one."""
        return self.readings.latest("pk")

    def changes(self) -> list[tuple["Revision", Changes]]:
        """The newest first."""
        return [(new, changes(old.text, new.text)) for old, new in pairwise(self.revisions.all())][::-1]


class Revision(models.Model):
    """One wording of a notice. The first is as it arrived."""

    notice = models.ForeignKey(Notice, models.PROTECT, related_name="revisions")
    text = models.TextField()
    original = models.CharField(max_length=64, help_text="The SHA-256 of the file that it came in.")
    updated_at = models.DateTimeField(null=True, help_text="As its publisher gives it.")
    received_at = models.DateTimeField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return str(self.notice)


class Reading(models.Model):
    """A notice's scope, as proposed or as confirmed. Rows are added and never changed."""

    DIRECTIONS = {
        Direction.RECEIVED.value: _("Those prompts received other customers' data"),
        Direction.SENT.value: _("Those prompts were the ones exposed"),
        Direction.UNCLEAR.value: _("Unclear, so it rules nothing out"),
    }

    notice = models.ForeignKey(Notice, models.PROTECT, related_name="readings")
    is_security = models.BooleanField(_("It reports a security incident"))
    provider = models.ForeignKey(Provider, models.PROTECT, null=True, related_name="+")
    other_providers = models.JSONField(default=list)
    services = models.JSONField(default=list)
    model_names = models.JSONField(default=list)
    regions = models.JSONField(default=list)
    window_start = BoundField(null=True)
    window_end = BoundField(null=True)
    prompts_longer_than = models.PositiveIntegerField(null=True)
    condition_direction = models.CharField(max_length=10, choices=DIRECTIONS)
    crossed_tenants = models.BooleanField(_("Data may have crossed between customers"))
    concerns_account = models.BooleanField(_("Account details or credentials were affected"))
    content_denial = models.TextField(_("Denial that content was affected"), blank=True)
    evidence = models.JSONField(default=dict)
    notes = models.JSONField(default=dict)
    confirmed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return str(self.notice)

    @property
    def is_confirmed(self) -> bool:
        return self.confirmed_by_id is not None

    @property
    def scope(self) -> Scope:
        values: dict[str, Any] = {field.name: getattr(self, field.name) for field in fields(Scope)}
        values |= {name: tuple(value) for name, value in values.items() if isinstance(value, list)}
        if self.provider and self.provider.merged_into_id:
            values["provider_id"] = self.provider.merged_into_id
        return Scope(**values)

    def as_values(self) -> dict[str, Any]:
        """The scope as a person edits and confirms it, with the provider by name."""
        values = {
            field.name: getattr(self, field.name) for field in fields(Scope) if field.name != "provider_id"
        }
        return {**values, "provider": str(self.provider or "")}


class NotAffectedDecision(models.Model):
    notice = models.ForeignKey(Notice, models.PROTECT, related_name="decisions")
    reading = models.ForeignKey(Reading, models.PROTECT, related_name="+")
    reason = models.TextField()
    exposure = models.JSONField(help_text="A copy of what the decision rested on.")
    decided_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    decided_at = models.DateTimeField(default=timezone.now)
    reopened_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(
                name="one_standing_decision", fields=["notice"], condition=Q(reopened_at=None)
            )
        ]

    def __str__(self) -> str:
        return str(self.notice)


class VerdictOverride(models.Model):
    notice = models.ForeignKey(Notice, models.PROTECT, related_name="overrides")
    reading = models.ForeignKey(Reading, models.PROTECT, related_name="+")
    period = models.ForeignKey(FlowPeriod, models.PROTECT, related_name="+")
    sent = models.CharField(max_length=20)
    reason = models.TextField()
    decided_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    decided_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return str(self.period)
