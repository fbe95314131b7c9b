"""HTTP clients that stand in front of an SDK's own, which keeps its proxies, certificates and pool."""

from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from typing import Any

import httpx2

from breachclock_guard.sdks.bodies import Body
from breachclock_guard.sdks.gate import Gate, Passage
from breachclock_guard.sdks.refusals import passing_through


class Client(httpx2.Client):
    def __init__(self, gate: Gate) -> None:
        # This transport can send nothing, so no path leads round `send`.
        super().__init__(transport=httpx2.BaseTransport(), trust_env=False, timeout=gate.http.timeout)
        self.gate = gate

    @property
    def is_closed(self) -> bool:
        return bool(self.gate.http.is_closed)

    def build_request(self, *args: Any, **options: Any) -> Any:
        return self.gate.http.build_request(*args, **options)

    def send(self, request: httpx2.Request, *, stream: bool = False, **options: Any) -> Any:
        with passing_through(self.gate.sdk):
            passage = self.gate.admit(request, options)
        if not passage.inspection:
            return passage.http.send(passage.request, stream=stream, **passage.options)
        given = passage.http.send(passage.request, stream=True, **passage.options)
        response = _Stream(given, passage, self.gate.sdk).response
        if not stream:
            response.read()
        return response

    def close(self) -> None:
        self.gate.http.close()


class AsyncClient(httpx2.AsyncClient):
    def __init__(self, gate: Gate) -> None:
        super().__init__(transport=httpx2.AsyncBaseTransport(), trust_env=False, timeout=gate.http.timeout)
        self.gate = gate

    @property
    def is_closed(self) -> bool:
        return bool(self.gate.http.is_closed)

    def build_request(self, *args: Any, **options: Any) -> Any:
        return self.gate.http.build_request(*args, **options)

    async def send(self, request: httpx2.Request, *, stream: bool = False, **options: Any) -> Any:
        with passing_through(self.gate.sdk):
            passage = self.gate.admit(request, options)
        if not passage.inspection:
            return await passage.http.send(passage.request, stream=stream, **passage.options)
        given = await passage.http.send(passage.request, stream=True, **passage.options)
        response = _Stream(given, passage, self.gate.sdk).response
        if not stream:
            await response.aread()
        return response

    async def aclose(self) -> None:
        await self.gate.http.aclose()


class _Stream(httpx2.SyncByteStream, httpx2.AsyncByteStream):
    def __init__(self, given: httpx2.Response, passage: Passage, sdk: str) -> None:
        assert passage.inspection
        self._given, self._sdk = given, sdk
        self._body = Body(passage.inspection, is_stream=passage.is_stream, is_success=given.is_success)
        headers = given.headers.copy()
        if headers.pop("Content-Encoding", None) or passage.inspection.is_enforcing:
            headers.pop("Content-Length", None)
        self.response = httpx2.Response(
            given.status_code,
            headers=headers,
            stream=self,
            request=given.request,
            extensions=given.extensions,
            history=given.history,
        )

    def __iter__(self) -> Iterator[bytes]:
        try:
            with passing_through(self._sdk):
                for chunk in self._given.iter_bytes():
                    yield from self._body.feed(chunk)
                yield from self._body.end()
        finally:
            self.close()

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            with passing_through(self._sdk):
                async for chunk in self._given.aiter_bytes():
                    for checked in self._body.feed(chunk):
                        yield checked
                for checked in self._body.end():
                    yield checked
        finally:
            await self.aclose()

    def close(self) -> None:
        self._body.finish()
        self._given.close()
        self._copy_elapsed()

    async def aclose(self) -> None:
        self._body.finish()
        await self._given.aclose()
        self._copy_elapsed()

    def _copy_elapsed(self) -> None:
        # A response that a mock transport made has none.
        with suppress(RuntimeError):
            self.response.elapsed = self._given.elapsed
