from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from core import pdf
from core.access import SYSTEM
from core.actions import downloads
from core.commands import BaseCommand
from core.disk import require_output, write_atomically
from core.errors import Refused
from core.models import LegalEntity
from core.text import name_key
from incidents.models import Incident
from incidents.reports.draft import Draft
from incidents.reports.printing import render


def find_entity(name: str | None) -> LegalEntity | None:
    entity = next(
        (one for one in LegalEntity.objects.all() if name and name_key(one.name) == name_key(name)), None
    )
    if name and entity is None:
        raise Refused(f"There is no legal entity “{name}”.")
    return entity


class Command(BaseCommand):
    help = "Write a draft of an incident's report to the authority."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("incident", metavar="ID", help="its number, or its reference")
        parser.add_argument(
            "--output", type=Path, required=True, metavar="FILE.pdf", help="or FILE.html, to print"
        )
        parser.add_argument("--legal-entity", metavar="NAME", help="whose report, if several owe one")

    def handle(self, *args: Any, **options: Any) -> None:
        incident, output = Incident.objects.named(options["incident"]), options["output"]
        require_output(output)
        as_html = output.suffix.lower() in (".html", ".htm")
        if not as_html and not pdf.is_available():
            raise Refused(f"{pdf.INSTALL_ADVICE}\nFor the HTML, use --output {output.with_suffix('.html')}")
        report = Draft.most_pressing(incident, find_entity(options["legal_entity"]))
        document = render(report, as_html=as_html)
        if not as_html and document.media_type != pdf.PDF:
            raise Refused(
                f"The PDF could not be made. For the HTML, use --output {output.with_suffix('.html')}"
            )
        write_atomically(output, document.content)
        downloads.record(
            downloads.EXPORTED, report.reference, origin="incident_report", about=incident, actor=SYSTEM
        )
        self.stdout.write(f"Wrote the draft to {output}")
        if gaps := report.gaps:
            self.stdout.write(f"Not yet known: {'; '.join(gaps)}.")
