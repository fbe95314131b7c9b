"""What every command shares: a ready installation, and errors without a traceback."""

import argparse
import json
from datetime import datetime
from typing import Any

from django.core.management import base
from django.db import OperationalError

from core.errors import Refused
from core.installation import require_ready
from core.times import parse_time


class BaseCommand(base.BaseCommand):
    needs_installation = True
    # `migrate` runs Django's checks; they would double the time of every other command.
    requires_system_checks = []

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            if self.needs_installation:
                require_ready()
            return super().execute(*args, **options)
        except Refused as refusal:
            raise base.CommandError(refusal) from refusal
        except OperationalError as error:
            raise base.CommandError(f"The database cannot be used: {error}") from error
        except OSError as error:
            raise base.CommandError(error) from error

    def write_json(self, value: object) -> None:
        self.stdout.write(json.dumps(value, indent=2))

    def warn(self, message: str) -> None:
        self.stderr.write(f"Warning: {message}", style_func=self.style.WARNING)


def time_argument(text: str) -> datetime:
    try:
        return parse_time(text)
    except Refused as refusal:
        raise argparse.ArgumentTypeError(refusal) from refusal
