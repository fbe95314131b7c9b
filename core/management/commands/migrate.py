from typing import Any

from django.conf import settings
from django.core.management.commands import migrate

from core import hooks, installation
from core.commands import BaseCommand


class Command(BaseCommand, migrate.Command):
    help = "Create or upgrade the installation: its database, its keys and its starter data."
    needs_installation = False

    def handle(self, *args: Any, **options: Any) -> None:
        settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
        installation.require_known(installation.applied_migrations(), "this database")
        if recorded := installation.recorded_keys():
            installation.require_matching_keys(recorded)
        super().handle(*args, **options)
        if options["plan"] or options["check_unapplied"] or not installation.is_migrated():
            return
        if not recorded:
            installation.adopt_keys()
        hooks.migrated.run()
        installation.mark_as_new()
