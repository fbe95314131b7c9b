"""Mail to people outside the organisation. It goes through the outbox, like every reminder."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from django.utils import timezone

from core.models import Deadline, Letter, Message


class Words(NamedTuple):
    subject: str
    body: str
    reply_to: str


@dataclass(frozen=True)
class LetterKind:
    """Its name is stored. The words are not, so that a secret link never lies in the outbox."""

    name: str
    write: Callable[[Letter], Words]
    on_sent: Callable[[Letter], None] = lambda letter: None
    """It runs in the transaction that marks the message as sent."""
    on_refused: Callable[[Letter], None] = lambda letter: None
    by_name: ClassVar[dict[str, "LetterKind"]] = {}

    def __post_init__(self) -> None:
        self.by_name[self.name] = self

    def address(self, address: str, *, about_id: int) -> Letter:
        return Letter.objects.create(kind=self.name, about_id=about_id, address=address)


def post(letter: Letter, *, deadline: Deadline | None = None) -> None:
    """Queue it now. The sweep sends it again at each later step of its deadline."""
    now, due_at = timezone.now(), deadline.due_at if deadline else None
    Message.objects.create(letter=letter, deadline=deadline, due_at=due_at, created_at=now, available_at=now)
