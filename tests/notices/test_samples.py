"""Real notices, which belong to their publishers and are not part of the project."""

import csv
import json
from datetime import date

import pytest

from core.access import SYSTEM
from core.times import day_of
from notices.actions import receiving
from notices.loading import exposure_of
from tests.helpers import load_file

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("name", ["cloudflare-2026-10-glm-5.3-kv-cache.md", "third-party-glm-5.3-guide.txt"])
def test_the_reference_case(samples, name):
    scenario = samples.parent / "scenario"
    load_file((scenario / "register.csv").read_bytes())
    notice = receiving.ingest((samples / "notices" / "security" / name).read_bytes(), actor=SYSTEM)[0].notice

    found = [
        (one.flow.feature, one.flow.provider, one.sent, one.received)
        for one in exposure_of(notice.reading).lines
    ]
    _, *expected = csv.reader((scenario / "expected.csv").read_text().splitlines())
    assert len(expected) == 17
    assert found == [tuple(row[:4]) for row in expected]


def test_no_security_notice_is_missed_misattributed_or_given_too_narrow_a_window(samples):
    labels = json.loads((samples / "notices" / "labels.json").read_text())["files"]
    security = {name: label for name, label in labels.items() if label["is_security_incident"]}
    assert security
    for name, label in security.items():
        reading = receiving.ingest((samples / "notices" / name).read_bytes(), actor=SYSTEM)[0].notice.reading
        start, end = (label["exposure_window"][side] for side in ("start", "end"))
        assert reading.is_security, name
        assert not reading.provider or reading.provider.name == label["provider"], name
        assert not reading.window_start or day_of(reading.window_start) <= date.fromisoformat(start[:10]), (
            name
        )
        assert not reading.window_end or day_of(reading.window_end) >= date.fromisoformat(end[:10]), name
