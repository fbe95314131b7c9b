"""The cache counts attempts to sign in. It is in the database, so that every process sees the same count."""

from django.core.management import call_command
from django.db import migrations


def create(*_: object) -> None:
    call_command("createcachetable", verbosity=0)


class Migration(migrations.Migration):
    dependencies = [("core", "0002_audit_triggers")]
    operations = [migrations.RunPython(create)]
