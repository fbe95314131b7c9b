"""Messages as mail."""

from email.parser import BytesHeaderParser

from django.core.mail import EmailMessage
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from core.accounts import links
from core.models import Message
from core.reminders.letters import LetterKind
from core.reminders.wording import reminder_of
from core.text import one_line

OWN_HEADER = "X-Breachclock"
THREAD_DOMAIN = "breachclock.invalid"


def is_echo(content: bytes) -> bool:
    """Whether a mail is one of ours, or a machine's answer to a reminder."""
    headers = BytesHeaderParser().parsebytes(content[:50_000])
    is_automatic = str(headers["Auto-Submitted"]).lower().startswith("auto-replied")
    is_answer = is_automatic or headers.get_content_type() == "multipart/report"
    return OWN_HEADER in headers or (is_answer and f"@{THREAD_DOMAIN}".encode() in content)


def compose(message: Message, *companions: Message) -> EmailMessage:
    headers = {"Auto-Submitted": "auto-generated", OWN_HEADER: "1"}
    if letter := message.letter:
        words = LetterKind.by_name[letter.kind].write(letter)
        subject = one_line(words.subject)
        reply_to = [words.reply_to] if words.reply_to else []
        return EmailMessage(subject, words.body, to=[letter.address], reply_to=reply_to, headers=headers)
    assert message.person
    if message.deadline:
        subject, body = reminder_of([message, *companions], message.person.zone)
        headers["References"] = f"<{message.deadline.group}@{THREAD_DOMAIN}>"
    else:
        subject = _("Breachclock test alert: please confirm that it reached you")
        body = render_to_string("core/mail/test_alert.txt", {"link": links.alert_link(message.person)})
    return EmailMessage(subject, body, to=[message.person.email], headers=headers)
