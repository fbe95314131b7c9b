"""Signed links, which stand in for a sign-in where a person has none yet."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.core import signing
from django.urls import reverse

from core.models import User

SETUP_LIFETIME = timedelta(days=1)
ALERT_LIFETIME = timedelta(days=30)


def setup_link() -> str:
    return settings.BASE_URL + reverse("setup", args=[signing.dumps("setup", salt="setup")])


def is_setup_token(token: str) -> bool:
    """It works once, because it stops working as soon as anyone has an account."""
    try:
        signing.loads(token, salt="setup", max_age=SETUP_LIFETIME)
    except signing.BadSignature:
        return False
    return not User.objects.exists()


def password_link(person: User) -> str:
    """It works once, for three days."""
    token = default_token_generator.make_token(person)
    return settings.BASE_URL + reverse("choose_password", args=[person.pk, token])


def is_password_token(person: User, token: str) -> bool:
    return bool(default_token_generator.check_token(person, token))


def alert_link(person: User) -> str:
    token = _alert_signer(person).sign(str(person.pk))
    return settings.BASE_URL + reverse("confirm_alert", args=[person.pk, token])


def is_alert_token(person: User, token: str) -> bool:
    try:
        return _alert_signer(person).unsign(token, max_age=ALERT_LIFETIME) == str(person.pk)
    except signing.BadSignature:
        return False


def _alert_signer(person: User) -> signing.TimestampSigner:
    # A link proves only the address that it was sent to.
    return signing.TimestampSigner(salt=f"test-alert:{person.email}")
