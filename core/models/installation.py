from django.db import models


class KeySet(models.Model):
    """Which keys belong to this database. The newest row is current; older ones verify old signatures."""

    secret_fingerprint = models.CharField(max_length=64)
    public_key = models.CharField(max_length=64)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        get_latest_by = "pk"

    def __str__(self) -> str:
        return self.public_key


class Heartbeat(models.Model):
    process = models.CharField(max_length=30, primary_key=True)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.process
