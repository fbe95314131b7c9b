import json
from datetime import date, timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.core.management import CommandError, call_command
from django.urls import reverse
from django.utils import timezone

from core.actions import organisation, people
from core.actions.organisation import Appointment
from core.errors import Refused
from core.models import LegalEntity, Responsibility, Role
from incidents.actions import decisions, opening
from incidents.models import Incident
from notices.actions.reading import correct_receipt
from tests.helpers import HEADER, NOTICE, REGISTER, confirm, form_data, ingest, load, remind, submit

HOUR = timedelta(hours=1)
NEW_FLOW = "Payroll,Larkhost,Lark Inference,wren-2.1,Salary,Employees,Controller,2026-01-05,,10"


def owed(incident):
    return [(duty.recipient, duty.state) for duty in incident.duties.all()]


@pytest.fixture
def incident(clock, lead):
    load(*REGISTER)
    return opening.open_from_notice(ingest(received_at=timezone.now() - 5 * HOUR), actor=lead)


def test_an_incident_is_filled_from_the_exposure_and_counts_from_receipt(incident):
    authority, customers = incident.duties.all()
    assert (authority.due_at, authority.is_provisional) == (timezone.now() + 67 * HOUR, True)
    assert (authority.rule_id, authority.rule_version) == ("eu_gdpr.authority", 1)
    assert (customers.due_at, customers.deadline.is_own_target) == (None, True)
    assert (incident.people, incident.categories) == (["Suppliers"], ["Bank account", "Name"])
    assert str(incident.began) == "2026-02-02"


@pytest.mark.parametrize(
    ("data", "role", "expected"),
    [
        ("Name", "Controller", ["authority"]),
        ("Name", "Processor", ["customers"]),
        ("", "", ["authority", "customers"]),
        ("No personal data", "Controller", []),
    ],
)
def test_duties_follow_our_role_in_each_flow(lead, data, role, expected):
    load(f"Chat,Larkhost,,,{data},,{role},,,")
    incident = opening.open_from_notice(ingest(), actor=lead)
    assert [duty.recipient for duty in incident.duties.all()] == expected


def test_an_empty_register_and_a_title_alone_both_start_every_clock(lead):
    both = [("authority", "open"), ("customers", "open")]
    assert owed(opening.open_from_notice(ingest(), actor=lead)) == both
    assert owed(opening.open_incident(title="Lost laptop", actor=lead)) == both


def test_each_legal_entity_owes_its_own_authority_under_its_own_law(lead):
    organisation.add_entity({"name": "Acme UK", "law": LegalEntity.Law.UK}, actor=lead)
    load(f"{REGISTER[1]},", f"{NEW_FLOW},Acme UK", header=f"{HEADER},Legal entity")
    incident = opening.open_from_notice(ingest(), actor=lead)
    assert {duty.rule.citation for duty in incident.duties.all()} == {
        "Article 33(1) GDPR",
        "Article 33(1) UK GDPR",
    }


def test_deciding_not_to_notify_leaves_the_duty_to_customers_reminding(clock, incident, lead, mail):
    authority, customers = incident.duties.all()
    with pytest.raises(Refused, match="Give the reason"):
        decisions.decide_not_to_notify(authority, reason=" ", actor=lead)
    with pytest.raises(Refused, match="whatever the risk"):
        decisions.decide_not_to_notify(customers, reason="Low risk", actor=lead)
    decisions.decide_not_to_notify(authority, reason="Low risk", actor=lead)
    for _ in range(2):
        remind()
        clock.shift(4 * HOUR)

    assert owed(incident) == [("authority", "not_required"), ("customers", "open")]
    assert ["Tell the affected customers" in message.subject for message in mail] == [True, True]
    assert incident.decisions.get().exposures.count() == 1


def test_not_a_breach_closes_everything_and_later_awareness_reopens_it(incident, lead):
    decisions.decide_not_a_breach(incident, reason="Provider confirmed", actor=lead)
    assert {state for _, state in owed(incident)} == {"dismissed"}

    decisions.confirm_awareness(incident, aware_at=timezone.now(), reason="It changed its mind", actor=lead)
    assert owed(incident) == [("authority", "open"), ("customers", "open")]
    assert incident.duties.first().deadline.closed_at is None


def test_a_filed_duty_is_never_recomputed(incident, lead):
    authority = incident.duties.first()
    decisions.record_filing(authority, filed_at=timezone.now(), method="Web form", actor=lead)
    decisions.confirm_awareness(
        incident, aware_at=timezone.now() - 90 * HOUR, reason="An older mail", actor=lead
    )
    assert incident.duties.first().due_at == authority.due_at
    with pytest.raises(Refused, match="already been closed"):
        decisions.record_filing(authority, filed_at=timezone.now(), method="Post", actor=lead)


@pytest.mark.parametrize(("hours", "message"), [(1, "in the future"), (-6, "before we first heard")])
def test_an_impossible_time_of_filing_is_refused(incident, lead, hours, message):
    with pytest.raises(Refused, match=message):
        decisions.record_filing(
            incident.duties.first(), filed_at=timezone.now() + hours * HOUR, method="x", actor=lead
        )


def test_a_reopened_duty_reminds_again(incident, lead, mail):
    authority = incident.duties.first()
    remind()
    decisions.record_filing(authority, filed_at=timezone.now(), method="Web form", actor=lead)
    decisions.reopen_duty(authority, reason="The form did not go through", actor=lead)
    remind()
    assert sum("supervisory authority" in message.subject for message in mail) == 2


def test_a_flow_found_later_raises_a_new_duty_with_its_own_clock(clock, incident, lead):
    opening.change_facts(incident, {"description": "In our own words"}, actor=lead)
    decisions.decide_not_a_breach(incident, reason="Test data only", actor=lead)
    clock.shift(100 * HOUR)
    load(NEW_FLOW)

    incident.refresh_from_db()
    assert incident.finding == Incident.Finding.UNDECIDED
    assert incident.duties.get(state="open").due_at == timezone.now() + 72 * HOUR
    assert "Employees" in incident.people
    assert incident.description == "In our own words"


def test_an_unrelated_change_or_a_narrower_reading_touches_no_duty(incident, lead):
    decisions.decide_not_to_notify(incident.duties.first(), reason="Low risk", actor=lead)
    load("Notes,OpenAI,,,Name,,Controller,,,")
    confirm(incident.exposures.get().notice, lead, model_names=["wren-9"])
    assert owed(incident) == [("authority", "not_required"), ("customers", "open")]
    assert not incident.current_exposures()[0].exposure.touched


def test_an_earlier_account_of_the_event_pulls_the_provisional_clock_back(incident, lead):
    earlier = ingest(f"Fwd: {NOTICE}", received_at=timezone.now() - 30 * HOUR)
    opening.add_notice(incident, earlier, actor=lead)
    assert incident.duties.first().deadline.due_at == timezone.now() + 42 * HOUR
    assert len(owed(incident)) == 2


def test_a_contributor_sees_an_incident_only_once_added_or_responsible(
    incident, lead, contributor, browser_of
):
    browser = browser_of(contributor)
    notice = incident.exposures.get().notice
    for url in ("/", reverse("incidents:incidents"), reverse("incidents:notice_panel", args=[notice.pk])):
        assert incident.reference not in browser.get(url).text
    assert browser.get(incident.get_absolute_url()).status_code == 404

    organisation.assign({Responsibility.TELL_CUSTOMERS: Appointment(contributor, None)}, actor=lead)
    assert browser.get(incident.get_absolute_url()).status_code == 200
    authority, customers = incident.duties.all()
    decisions.record_filing(customers, filed_at=timezone.now(), method="Email", actor=contributor)
    with pytest.raises(PermissionDenied):
        decisions.record_filing(authority, filed_at=timezone.now(), method="Email", actor=contributor)


def test_the_command_opens_once_and_refuses_future_awareness_whole(db, clock, capsys):
    def run(*arguments):
        call_command("open_incident", f"--notice={notice.pk}", "--json", *arguments)
        return json.loads(capsys.readouterr().out)

    load(*REGISTER)
    notice = ingest()
    with pytest.raises(CommandError, match="future"):
        run("--aware-at=2026-03-07T00:00Z")
    with pytest.raises(CommandError, match="no UTC offset"):
        run("--aware-at=2026-03-06T10:00")
    assert not Incident.objects.exists()

    first, second = run(), run("--aware-at=2026-03-06T10:00+01:00")
    assert (first["id"], first["reading_confirmed"], first["duties"][0]["provisional"]) == (
        second["id"],
        False,
        True,
    )
    assert [(duty["recipient"], duty["due_at"], duty["provisional"]) for duty in second["duties"]] == [
        ("authority", "2026-03-09T09:00:00+00:00", False),
        ("customers", None, False),
    ]


@pytest.mark.parametrize("page", ["not_a_breach", "not_notifying"])
def test_a_decision_does_not_cover_a_flow_found_while_its_form_was_open(incident, lead, browser_of, page):
    arguments = [incident.pk, incident.duties.first().pk][: 1 + (page == "not_notifying")]
    browser, url = browser_of(lead), reverse(f"incidents:{page}", args=arguments)
    stale = form_data(browser.get(url)) | {"reason": "Test data only"}
    load(NEW_FLOW)

    stopped = browser.post(url, stale)
    assert "changed while you were deciding" in stopped.text
    assert incident.duties.first().is_open
    browser.post(url, form_data(stopped))
    assert not incident.duties.first().is_open


def test_awareness_of_later_scope_moves_its_own_duty_and_no_other(clock, incident, lead, browser_of):
    first_aware = timezone.now()
    decisions.confirm_awareness(incident, aware_at=first_aware, reason="The notice", actor=lead)
    decisions.record_filing(incident.duties.first(), filed_at=first_aware, method="Web form", actor=lead)
    clock.shift(20 * HOUR)
    load(NEW_FLOW)
    browser = browser_of(lead)
    url = browser.get(incident.get_absolute_url()).context["step"].url
    submit(browser, url, aware_at_day="2026-03-07", aware_at_time="12:00", reason="Payroll told us")

    _, later, customers = incident.duties.all()
    assert (later.due_at, later.is_provisional) == (first_aware + (18 + 72) * HOUR, False)
    assert customers.starts_at == Incident.objects.get().aware_at == first_aware


def test_an_incident_with_no_duty_reminds_the_decider_until_they_decide(clock, decider, contributor, mail):
    load(REGISTER[2])
    incident = opening.open_from_notice(ingest(), actor=contributor)
    remind()
    decisions.decide_not_a_breach(incident, reason="Another model", actor=decider)
    clock.shift(10 * HOUR)
    remind()
    assert [(message.to, "Decide whether" in message.subject) for message in mail] == [
        ([decider.email], True)
    ]
    with pytest.raises(PermissionDenied):
        opening.add_notice(incident, ingest(f"Again: {NOTICE}"), actor=contributor)


def test_correcting_the_receipt_moves_a_provisional_clock_and_only_a_lead_may_delay_it(
    incident, lead, contributor
):
    notice = ingest(received_at=timezone.now() - 10 * HOUR)
    assert incident.duties.first().due_at == timezone.now() + 62 * HOUR
    with pytest.raises(PermissionDenied):
        correct_receipt(notice, received_at=timezone.now(), reason="A slip", actor=contributor)
    correct_receipt(notice, received_at=timezone.now(), reason="A slip", actor=lead)
    assert incident.duties.first().due_at == timezone.now() + 72 * HOUR


def test_after_a_conflict_a_second_save_keeps_both_people_s_work(incident, lead, browser_of):
    browser, url = browser_of(lead), reverse("incidents:facts", args=[incident.pk])
    stale = form_data(browser.get(url)) | {"measures": "Mine"}
    submit(
        browser, url, consequences="Theirs,\r\n\r\nin two paragraphs", people="Staff", ended_day="2026-02-20"
    )

    browser.post(url, form_data(browser.post(url, stale)))
    incident.refresh_from_db()
    assert (incident.measures, incident.consequences) == ("Mine", "Theirs,\n\nin two paragraphs")
    assert (incident.people, str(incident.ended)) == (["Staff"], "2026-02-20")


@pytest.mark.parametrize("first", ["reopened by hand", "a flow found later"])
def test_confirming_a_breach_reopens_all_that_not_a_breach_closed(clock, incident, lead, first):
    aware_at = timezone.now()
    decisions.decide_not_a_breach(incident, reason="Test data only", actor=lead)
    clock.shift(10 * HOUR)
    if first == "reopened by hand":
        decisions.reopen_duty(incident.duties.first(), reason="Real data", actor=lead)
    else:
        load(NEW_FLOW)
    decisions.confirm_awareness(incident, aware_at=aware_at, reason="Real data", actor=lead)

    reminding = incident.duties.filter(deadline__closed_at=None)
    assert [(duty.recipient, duty.starts_at) for duty in reminding] == [
        ("authority", aware_at),
        ("customers", aware_at),
    ]


def test_a_wider_window_reopens_not_a_breach_and_reaches_the_report(incident, lead):
    decisions.decide_not_a_breach(incident, reason="No traffic that week", actor=lead)
    confirm(incident.exposures.get().notice, lead, window_start=date(2026, 1, 6))

    incident.refresh_from_db()
    assert incident.duties.filter(state="open").count() == 2
    assert incident.began == date(2026, 1, 6)
    assert "from 6 Jan 2026" in incident.description


def test_the_first_duty_after_not_a_breach_has_its_own_clock(clock, lead):
    load(REGISTER[2])
    incident = opening.open_from_notice(ingest(), actor=lead)
    decisions.decide_not_a_breach(incident, reason="Another model", actor=lead)
    clock.shift(240 * HOUR)
    load(NEW_FLOW)
    assert incident.duties.get().due_at == timezone.now() + 72 * HOUR


def test_a_notice_s_later_receipt_never_passes_when_we_heard_otherwise(clock, lead):
    incident = opening.open_incident(title="A call", received_at=timezone.now() - 50 * HOUR, actor=lead)
    notice = ingest(received_at=timezone.now() - 60 * HOUR)
    opening.add_notice(incident, notice, actor=lead)
    correct_receipt(notice, received_at=timezone.now(), reason="A slip", actor=lead)
    assert incident.duties.first().due_at == timezone.now() + 22 * HOUR


def test_a_holder_who_becomes_a_contributor_keeps_sight_of_the_incident(incident, lead, add_person):
    holder = add_person("Bob", Role.PRIVACY_LEAD)
    organisation.assign({Responsibility.TELL_CUSTOMERS: Appointment(holder, None)}, actor=lead)
    people.change_person(holder, {"is_privacy_lead": False, "is_contributor": True}, actor=lead)
    assert list(Incident.objects.visible_to(holder)) == [incident]
