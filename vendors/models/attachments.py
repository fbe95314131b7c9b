from django.db import models
from django.urls import reverse
from django.utils import timezone

from core.models.base import Editable, StoredFileField


class Attachment(Editable):
    """An uploaded file. One that is removed is no longer served, and stays in the history."""

    name = models.CharField(max_length=255)
    digest = StoredFileField(max_length=64, help_text="The SHA-256 that it is stored under.")
    size = models.PositiveIntegerField()
    added_at = models.DateTimeField(default=timezone.now)
    removed_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("vendors:attachment", args=[self.pk])
