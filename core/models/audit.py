"""The audit chain's tables. Triggers refuse changes to them; `core.audit.chain` defines the format."""

from django.db import models


class AuditHead(models.Model):
    """The one row that names the newest entry. Every action locks it first."""

    sequence = models.PositiveBigIntegerField()
    hash = models.CharField(max_length=64)
    signature = models.CharField(max_length=128, blank=True)
    public_key = models.CharField(max_length=64, blank=True)

    class Meta:
        constraints = [models.CheckConstraint(name="one_audit_head", condition=models.Q(id=1))]

    def __str__(self) -> str:
        return f"{self.sequence}:{self.hash}"


class AuditEntry(models.Model):
    """Holds no names or other personal details, which is why it can be kept for ever."""

    sequence = models.PositiveBigIntegerField(primary_key=True)
    format = models.PositiveSmallIntegerField()
    at = models.DateTimeField()
    actor_kind = models.CharField(max_length=20)
    actor_id = models.CharField(max_length=64, blank=True)
    action = models.CharField(max_length=64)
    object_type = models.CharField(max_length=64)
    object_id = models.CharField(max_length=64)
    details_hash = models.CharField(max_length=64)
    previous_hash = models.CharField(max_length=64)
    hash = models.CharField(max_length=64)

    class Meta:
        indexes = [
            models.Index(fields=["object_type", "object_id"], name="audit_entry_object"),
            models.Index(fields=["action", "sequence"], name="audit_entry_action"),
        ]

    def __str__(self) -> str:
        return f"{self.sequence} {self.action}"


class AuditDetails(models.Model):
    """The exact text that was hashed. It sits apart, with its salt, so the chain survives its erasure."""

    entry = models.OneToOneField(AuditEntry, models.PROTECT, primary_key=True, related_name="details")
    salt = models.CharField(max_length=32)
    text = models.TextField()
    erased_by = models.ForeignKey(
        AuditEntry,
        models.PROTECT,
        null=True,
        db_index=False,
        related_name="+",
        help_text="It has this text's hash.",
    )

    def __str__(self) -> str:
        return f"Details of {self.pk}"
