from typing import Any

from core import installation
from core.commands import BaseCommand


class Command(BaseCommand):
    help = "What `serve --only` does first: refuse a database of another version, or with other keys."
    needs_installation = False

    def handle(self, *args: Any, **options: Any) -> None:
        installation.require_ready()
