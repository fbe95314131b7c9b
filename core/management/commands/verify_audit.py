from typing import Any

from core.audit.verify import verify
from core.commands import BaseCommand


class Command(BaseCommand):
    help = "Check the audit log, and name the first entry that was changed, removed or reordered."

    def handle(self, *args: Any, **options: Any) -> None:
        head = verify()
        self.stdout.write(f"The audit log is whole: {head.sequence} entries, ending in {head.hash}.")
        if not head.signature:
            self.warn("Its head is not signed, so a chain that was rebuilt or cut short would not show.")
