from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from core.access import SYSTEM
from core.commands import BaseCommand
from core.disk import read_limited
from core.errors import Refused
from core.tabular.reader import SIZE_LIMIT
from register.actions.importing import ImportResult, import_register

ERRORS_SHOWN = 30


class Command(BaseCommand):
    help = "Import features and flows from a CSV file: every row, or none."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--dry-run", action="store_true", help="report what would change, and save nothing"
        )
        parser.add_argument(
            "--date-order", choices=["dmy", "mdy"], help="how to read dates such as 03/04/2026"
        )
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            content = read_limited(options["file"], limit=SIZE_LIMIT)
        except Refused as refusal:
            result = ImportResult(errors=[str(refusal)])
        else:
            result = import_register(
                content, date_order=options["date_order"], dry_run=options["dry_run"], actor=SYSTEM
            )
        if options["json"]:
            self.write_json(asdict(result))
        elif not result.errors:
            for warning in result.warnings:
                self.warn(warning)
            counts = f"{result.created} created, {result.updated} updated, {result.unchanged} unchanged"
            self.stdout.write(
                f"Flow periods: {counts}." + (" Nothing was saved." if options["dry_run"] else "")
            )
        if result.errors:
            more = len(result.errors) - ERRORS_SHOWN
            lines = [
                "Nothing was imported.",
                *result.errors[:ERRORS_SHOWN],
                *[f"And {more} more."] * (more > 0),
            ]
            raise Refused("\n".join(lines))
