from typing import Any

from core.accounts import links
from core.commands import BaseCommand
from core.errors import Refused
from core.models import User


class Command(BaseCommand):
    help = "Print the one-time link that creates the first administrator."

    def handle(self, *args: Any, **options: Any) -> None:
        if User.objects.exists():
            raise Refused("The first administrator exists. If they are locked out, run password_link.")
        self.stdout.write(links.setup_link())
