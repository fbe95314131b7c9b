"""Checking a reply's JSON, or one event of a stream, in which every string is whole."""

import json
from typing import Any

from breachclock_guard.detectors.context import words
from breachclock_guard.inspection import Inspection
from breachclock_guard.redaction import begins_as_json
from breachclock_guard.sdks.prompts import SEALED

# Elsewhere stand the provider's own IDs, which no prompt holds and which must not be flagged.
_WRITTEN = words("content input reasoning reasoning_content refusal text thinking")
_CALLS = words("function function_call response.function_call_arguments.done")
_INPUT_TOKENS = words("prompt_tokens input_tokens cache_read_input_tokens cache_creation_input_tokens")


class Reply:
    def __init__(self, inspection: Inspection) -> None:
        self.inspection, self._input_tokens = inspection, 0

    def check(self, document: dict[str, Any]) -> None:
        """It changes the document in place."""
        for one in (document, document.get("response"), document.get("message")):
            if isinstance(one, dict):
                self._take_metadata(one)
        self._checked(document, "", restores=True)

    def arguments(self, text: str) -> str:
        if not text.strip():
            return text
        try:
            given = json.loads(text, strict=False)
        except ValueError:
            self.inspection.watch(text)
            # An SDK reads what it can of these, and so might hand on a customer's ID.
            self.inspection.cannot_read("a tool call whose arguments are not JSON, or were cut off")
            return text
        return json.dumps(self._input(given))

    def finish(self) -> None:
        self.inspection.finish(self._input_tokens)

    def _take_metadata(self, document: dict[str, Any]) -> None:
        if isinstance(usage := document.get("usage"), dict):
            counts = {key: usage[key] for key in _INPUT_TOKENS if isinstance(usage.get(key), int)}
            # Some gateways give both names, and OpenAI's includes the cached tokens.
            self._input_tokens = max(self._input_tokens, counts.get("prompt_tokens") or sum(counts.values()))
        if document.get("object") == "response":
            for one in (document, document.get("conversation")):
                if isinstance(one, dict) and isinstance(one.get("id"), str):
                    self.inspection.party.reply_ids.add(one["id"])

    def _checked(self, value: Any, key: str, *, restores: bool) -> Any:
        if key in SEALED or key == "embedding":
            return value
        if isinstance(value, str):
            if key in _WRITTEN:
                self.inspection.note(value)
            self.inspection.watch(value)
            return self.inspection.restored(value, in_json=begins_as_json(value)) if restores else value
        if isinstance(value, list):
            value[:] = [self._checked(one, key, restores=restores) for one in value]
        elif isinstance(value, dict):
            kind = str(value.get("type"))
            # Signed thinking goes back as it came, so it must never hold the real values.
            restores = restores and kind != "thinking" and "signature" not in value
            for name, one in value.items():
                if name == "arguments" and (key in _CALLS or kind in _CALLS):
                    value[name] = self.arguments(one) if isinstance(one, str) else self._input(one)
                elif name == "input" and kind == "tool_use":
                    value[name] = self._input(one)
                else:
                    value[name] = self._checked(one, name, restores=restores)
        return value

    def _input(self, given: Any) -> Any:
        return self.inspection.party.own_ids(self._restored(given))

    def _restored(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self._restored(key): self._restored(one) for key, one in value.items()}
        if isinstance(value, list):
            return [self._restored(one) for one in value]
        return self._checked(value, "text", restores=True)
