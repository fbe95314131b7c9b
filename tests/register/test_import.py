import json
from datetime import date, timedelta
from itertools import pairwise

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from core.models import AuditHead
from register import periods
from register.models import DataCategory, Feature, FlowPeriod
from tests.helpers import HEADER, REGISTER, load
from vendors.models import Provider, SubprocessorLink

pytestmark = pytest.mark.django_db
DATED = "Feature,Provider,From,To"


def counts(result):
    assert not result.errors
    return result.created, result.updated, result.unchanged


def dates():
    believed = FlowPeriod.objects.believed().order_by("starts_on")
    return [(str(period.starts_on), str(period.ends_on)) for period in believed]


def test_importing_twice_changes_nothing():
    assert counts(load(*REGISTER)) == (3, 0, 0)
    head = AuditHead.objects.get().sequence
    assert counts(load(*REGISTER)) == (0, 0, 3)
    assert AuditHead.objects.get().sequence == head


def test_a_row_that_differs_corrects_its_period_and_keeps_the_old_one():
    load(*REGISTER)
    assert counts(load(REGISTER[0].replace("8000", "9000").replace("wren-2.1", "Wren 2.1"))) == (0, 1, 0)
    rows = FlowPeriod.objects.filter(flow__feature__name="Drafts").order_by("pk")
    assert [(row.longest_prompt, bool(row.superseded_at)) for row in rows] == [(8000, True), (9000, False)]


def test_a_later_start_ends_the_open_period():
    load("Chat,OpenAI,2026-01-01,", header=DATED)
    assert counts(load("Chat,OpenAI,2026-03-01,", header=DATED)) == (1, 1, 0)
    assert dates() == [("2026-01-01", "2026-02-28"), ("2026-03-01", "None")]


def test_a_row_that_stops_a_running_flow_says_so():
    load("Chat,OpenAI,2026-01-01,", header=DATED)
    assert "stopped after 31 Mar 2026" in load("Chat,OpenAI,2026-03-01,2026-03-31", header=DATED).warnings[1]


def test_a_totals_row_and_a_markdown_fence_are_no_features():
    assert counts(load(*REGISTER, "Total,,,,,,,,,100000", "```", header=f"```csv\n{HEADER}")) == (3, 0, 0)


def test_any_other_overlap_names_both_rows():
    result = load("Chat,OpenAI,2026-01-01,2026-03-01", "Chat,openai,2026-03-01,", header=DATED)
    assert result.errors[0].startswith("Row 3 overlaps row 2")


def test_absent_columns_change_nothing():
    load(*REGISTER)
    assert counts(load("Drafts,Support", header="Feature,Owner")) == (0, 1, 0)
    assert counts(load("Drafts,500", header="Feature,Longest prompt")) == (0, 1, 0)
    period = FlowPeriod.objects.believed().get(flow__feature__owner="Support")
    assert period.facts == periods.Facts(
        date(2026, 1, 5), None, "processor", ("End users",), ("Ticket text",), 500
    )


def test_a_row_that_fits_several_periods_is_not_guessed():
    load("Chat,OpenAI,2026-01-01,", "Chat,Anthropic,2026-01-01,", header=DATED)
    assert "fits several" in load("Chat,Processor", header="Feature,Our role").errors[0]


def test_spellings_of_a_provider_are_one_and_a_near_miss_is_pointed_out():
    result = load(
        "A,Open AI", 'B,"OpenAI, L.L.C."', "C,AWS; Anthropc", "D,unknown", header="Feature,Provider"
    )
    used = FlowPeriod.objects.order_by("pk").values_list("flow__provider__name", flat=True)
    assert list(used) == ["OpenAI", "OpenAI", "Amazon Web Services", "Anthropc", None]
    assert "“Anthropc” is a new provider. Is it Anthropic, spelled another way?" in result.warnings
    assert "Row 5 has no provider, so every notice possibly affects it." in result.warnings


def test_an_unknown_category_is_personal_data():
    load("A,Shoe size; health", header="Feature,Data sent")
    flags = {
        one.name: (one.is_personal, one.is_special) for one in DataCategory.objects.exclude(periods=None)
    }
    assert flags == {"Shoe size": (True, False), "Health data": (True, True)}


def test_subprocessors_are_added_with_an_unknown_start_and_never_removed():
    header = "Feature,Provider,Subprocessors"
    load("A,Larkhost,Cloudflare", header=header)
    load("A,Larkhost,AWS", header=header)
    links = SubprocessorLink.objects.values_list("subprocessor__name", "starts_on")
    assert list(links) == [("Amazon Web Services", None), ("Cloudflare", None)]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (",Larkhost,,,,,,,,", "Row 5, Feature: it is empty"),
        ("X,Larkhost,,,,,Owner,,,", "Row 5, Our role: “Owner” is neither"),
        ("X,Larkhost,,,,,,2026-02-30,,", "Row 5, From: “2026-02-30” is not a date"),
        ("X,Larkhost,,,,,,2026-02-02,2026-02-01,", "Row 5, To: the flow ends before it starts"),
        ("X,Larkhost,,,,,,,,many", "Row 5, Longest prompt (tokens): “many”"),
        ("X" * 201 + ",Larkhost,,,,,,,,", "longer than 200 characters"),
        ("X,Larkhost", "Row 5 is cut short"),
    ],
)
def test_one_broken_row_saves_nothing(row, message):
    assert message in load(*REGISTER, row).errors[0]
    assert not Feature.objects.exists()
    assert not Provider.objects.filter(name="Larkhost").exists()


def test_the_command_reports_a_dry_run_and_errors_as_json(tmp_path, capsys):
    file = tmp_path / "register.csv"
    file.write_text(f"{DATED}\nChat,OpenAI,03/04/2026,\n")
    with pytest.raises(CommandError, match="day first or month first"):
        call_command("import_register", file, "--json")
    assert len(json.loads(capsys.readouterr().out)["errors"]) == 1

    call_command("import_register", file, "--json", "--dry-run", "--date-order=mdy")
    expected = {"created": 1, "updated": 0, "unchanged": 0, "warnings": [], "errors": []}
    assert json.loads(capsys.readouterr().out) == expected
    assert not Feature.objects.exists()


def test_the_page_imports_a_file(contributor, browser_of):
    file = SimpleUploadedFile("register.csv", "\n".join([HEADER, *REGISTER]).encode())
    assert "3 new" in browser_of(contributor).post(reverse("register:import"), {"file": file}).text


DAYS = st.none() | st.integers(0, 12).map(lambda days: date(2026, 1, 1) + timedelta(days))


@given(st.lists(st.lists(st.tuples(DAYS, DAYS), min_size=1, max_size=3), max_size=6))
def test_no_order_of_imports_makes_periods_overlap(imports):
    key = periods.FlowKey("chat")
    stored = []
    for rows in imports:
        statements = [
            periods.Statement("Row", key._asdict(), {"starts_on": a, "ends_on": b}) for a, b in rows
        ]
        plan = periods.plan(
            [periods.Stored(index, key, facts) for index, facts in enumerate(stored)], statements
        )
        if not plan.errors:
            replaced = {draft.stored.id for draft in plan.drafts if draft.stored}
            kept = [facts for index, facts in enumerate(stored) if index not in replaced]
            stored = kept + [draft.facts for draft in plan.drafts]
    spans = sorted((facts.starts_on or date.min, facts.ends_on or date.max) for facts in stored)
    assert all(start <= end for start, end in spans)
    assert all(earlier[1] < later[0] for earlier, later in pairwise(spans))
