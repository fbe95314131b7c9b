import re
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse
from django.utils import timezone

from core import keys, pdf
from core.actions import organisation
from core.audit import chain
from core.errors import Conflict
from core.models import KeySet, LegalEntity
from incidents.actions import decisions, opening
from incidents.actions.issuing import issue_report
from incidents.reports import AuthorityReport
from tests.helpers import HEADER, MARKUP, REGISTER, ingest, load, pdf_text


@pytest.fixture
def incident(clock, lead):
    entity = {
        "name": "Żółw Sp. z o.o.",
        "time_zone": "Europe/Warsaw",
        "authority": "UODO",
        "dpo_name": "Δήμητρα",
    }
    organisation.change_entity(LegalEntity.main(), entity, actor=lead)
    load(*REGISTER)
    return opening.open_from_notice(ingest(), actor=lead)


def draft_text(incident):
    return pdf_text(AuthorityReport.draft(incident).render().content)


def test_a_draft_says_what_is_known_and_what_is_not(pango, incident, tmp_path):
    call_command("incident_report", incident.pk, "--output", tmp_path / "draft.pdf")
    text = pdf_text((tmp_path / "draft.pdf").read_bytes())

    for expected in (
        "DRAFT",
        "INC-2026-001",
        "Page 1 of 3",
        "Żółw Sp. z o.o.",
        "Δήμητρα",
        "UODO",
        "Contracts",
    ):
        assert expected in text
    assert "9 Mar 2026, 19:00 CET (UTC+01:00; 9 Mar 2026, 18:00 UTC), counted provisionally" in text
    assert re.search(r"Likely consequences[^.]{0,30} Not yet known", text)
    assert "is not confirmed" in text
    assert "Ticket text" not in text, "what we hold as a processor is for the customer to report"


def test_markup_stays_text_and_ten_pages_print_in_full(pango, incident, lead):
    long_text = "\n\n".join(
        f"Paragraph {number} " + "goes on and on " * 30 + f"end{number}." for number in range(90)
    )
    opening.change_facts(
        incident, {"title": MARKUP, "description": long_text, "measures": MARKUP}, actor=lead
    )
    text = draft_text(incident)

    assert text.count("<b>bold</b>") == 2
    assert re.findall(r"end(\d+)\.", text) == [str(number) for number in range(90)]
    assert "Page 10 of" in text


def test_a_late_report_asks_for_reasons_and_shows_moved_awareness(pango, incident, lead):
    for hours, reason in ((10, "First belief"), (80, "An older mail")):
        decisions.confirm_awareness(
            incident, aware_at=timezone.now() - timedelta(hours=hours), reason=reason, actor=lead
        )
    text = draft_text(incident)
    assert "the reasons for the delay" in text
    assert "Recorded earlier as 6 Mar 2026, 09:00 CET" in text


def test_an_issued_report_is_signed_and_stays_as_issued(pango, incident, lead, browser_of):
    report = issue_report(incident, LegalEntity.main(), actor=lead)
    browser, url = browser_of(lead), reverse("incidents:report", args=[incident.pk, 1])
    issued = browser.get(url)
    opening.change_facts(incident, {"title": "Renamed – later"}, actor=lead)

    text = pdf_text(issued.content)
    assert "DRAFT" not in text
    assert "Issued by Lead" in text
    assert report.audit_hash in text.replace(" ", "")
    statement = chain.head_statement(report.audit_sequence, report.audit_hash)
    assert keys.is_signed_by(KeySet.objects.get().public_key, statement, report.audit_signature)
    assert browser.get(url).content == issued.content
    assert issued["Content-Disposition"] == 'inline; filename="INC-2026-001-R1.pdf"'
    assert incident.duties.first().is_open, "issuing is not filing"


def test_a_report_is_not_issued_over_a_change_that_the_signer_has_not_seen(incident, lead):
    seen = incident.version
    opening.change_facts(incident, {"people_count": 5}, actor=lead)
    with pytest.raises(Conflict):
        issue_report(incident, LegalEntity.main(), version=seen, actor=lead)
    assert not incident.reports.exists()


def test_without_pango_the_report_is_a_page_to_print(incident, lead, browser_of, monkeypatch, tmp_path):
    monkeypatch.setattr(pdf, "is_available", lambda: False)
    issue_report(incident, LegalEntity.main(), actor=lead)
    page = browser_of(lead).get(reverse("incidents:report", args=[incident.pk, 1]))
    assert page["Content-Type"].startswith("text/html")
    assert "Żółw" in page.text

    with pytest.raises(CommandError, match="apt-get install libpango"):
        call_command("incident_report", incident.reference, "--output", tmp_path / "draft.pdf")
    assert not list(tmp_path.iterdir())


def draft_page(incident, tmp_path, *arguments):
    call_command("incident_report", incident.pk, "--output", tmp_path / "draft.html", *arguments)
    return (tmp_path / "draft.html").read_text().partition("<body>")[2]


def test_each_entity_reports_its_own_data(incident, tmp_path):
    load("Leave,Larkhost,,,Health data,Employees,Controller,,,,Acme UK", header=f"{HEADER},Legal entity")
    ours, theirs = draft_page(incident, tmp_path), draft_page(incident, tmp_path, "--legal-entity=acme uk")
    assert ("Bank account" in ours, "Health data" in ours) == (True, False)
    assert ("Bank account" in theirs, "Health data (Art. 9)" in theirs) == (False, True)


def test_the_72_hours_follow_the_awareness_that_the_report_states(incident, lead, tmp_path):
    decisions.record_filing(incident.duties.first(), filed_at=timezone.now(), method="Web form", actor=lead)
    decisions.confirm_awareness(
        incident, aware_at=timezone.now() - timedelta(hours=100), reason="x", actor=lead
    )
    page = draft_page(incident, tmp_path)
    assert "5 Mar 2026, 14:00 UTC" in page
    assert "the reasons for the delay" in page


def test_a_draft_follows_a_law_set_late_and_says_when_nothing_is_owed(incident, lead, tmp_path):
    organisation.change_entity(LegalEntity.main(), {"law": LegalEntity.Law.UK}, actor=lead)
    decisions.decide_not_a_breach(incident, reason="Test data", actor=lead)
    page = draft_page(incident, tmp_path)
    assert "Article 33(1) UK GDPR" in page
    assert "records no open duty" in page
