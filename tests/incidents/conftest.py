import pytest
from django.utils import timezone

from incidents.actions import opening
from tests.helpers import REGISTER, ingest, load
from tests.incidents.work import HOUR


@pytest.fixture
def incident(clock, lead):
    """From a notice of five hours ago, with one flow as controller and one as processor."""
    load(*REGISTER)
    return opening.open_from_notice(ingest(received_at=timezone.now() - 5 * HOUR), actor=lead)
