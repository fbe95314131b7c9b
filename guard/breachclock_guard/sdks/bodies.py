"""A reply's bytes on their way to the SDK."""

import json
from collections.abc import Iterator

from breachclock_guard.inspection import Inspection
from breachclock_guard.sdks.events import Events
from breachclock_guard.sdks.replies import Reply

_MALFORMED = (AttributeError, LookupError, RecursionError, TypeError, ValueError)


class Body:
    def __init__(self, inspection: Inspection, *, is_stream: bool, is_success: bool) -> None:
        self._inspection = inspection
        self._reply = Reply(inspection)
        self._reader = Events(self._reply) if is_stream and is_success else _Whole(self._reply, is_success)
        self._is_readable, self._is_finished = True, False

    def feed(self, chunk: bytes) -> Iterator[bytes]:
        return self._passed(self._reader.feed(chunk), chunk)

    def end(self) -> Iterator[bytes]:
        return self._passed(self._reader.end(), b"")

    def finish(self) -> None:
        if not self._is_finished:
            self._is_finished = True
            self._reader.abandon()
            self._reply.finish()

    def _passed(self, checked: Iterator[bytes], original: bytes) -> Iterator[bytes]:
        is_enforcing = self._inspection.is_enforcing
        try:
            for chunk in checked if self._is_readable else ():
                if is_enforcing:
                    yield chunk
        except _MALFORMED:
            self._is_readable = False
            self._inspection.cannot_read("the reply")
        if original and not is_enforcing:
            yield original


class _Whole:
    def __init__(self, reply: Reply, is_success: bool) -> None:
        self._reply, self._is_success, self._content = reply, is_success, bytearray()

    def feed(self, chunk: bytes) -> Iterator[bytes]:
        self._content += chunk
        return iter(())

    def end(self) -> Iterator[bytes]:
        if not self._is_success:
            # An error ends up in logs, so it keeps its placeholders.
            self._reply.inspection.watch(self._content.decode(errors="replace"))
            yield bytes(self._content)
            return
        self._reply.check(document := json.loads(self._content))
        self._reply.inspection.watch_all()
        yield json.dumps(document).encode()

    def abandon(self) -> None:
        self._content.clear()
