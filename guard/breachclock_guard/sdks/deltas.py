"""Where each API's events carry a piece of a longer text, and which event ends it."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple


class Delta(NamedTuple):
    group: object
    """The choice, item or block."""
    name: object
    """Which of its texts."""
    holder: dict[str, Any]
    key: str
    kind: Literal["text", "signed", "arguments"] = "text"


def within(event: dict[str, Any]) -> list[Delta]:
    return [one for one in _candidates(event) if isinstance(one.holder.get(one.key), str)]


def groups_ended_by(event: dict[str, Any]) -> list[object]:
    kind = event.get("type") or ""
    if kind == "content_block_stop":
        return [event.get("index")]
    if kind.endswith(".done"):
        return [event.get("output_index")]
    return [one.get("index") for one in event.get("choices") or () if one.get("finish_reason")]


def _candidates(event: dict[str, Any]) -> Iterator[Delta]:
    kind = event.get("type") or ""
    if kind == "content_block_delta":
        block, delta = event.get("index"), event["delta"]
        yield Delta(block, "text", delta, "text")
        yield Delta(block, "thinking", delta, "thinking", "signed")
        yield Delta(block, "input", delta, "partial_json", "arguments")
    elif kind.endswith(".delta"):
        name = (kind, event.get("content_index"), event.get("summary_index"))
        is_call = kind == "response.function_call_arguments.delta"
        yield Delta(event.get("output_index"), name, event, "delta", "arguments" if is_call else "text")
    for choice in event.get("choices") or ():
        yield from _of_choice(choice)


def _of_choice(choice: dict[str, Any]) -> Iterator[Delta]:
    index, delta = choice.get("index"), choice.get("delta") or {}
    yield Delta(index, "text", choice, "text")
    yield from (Delta(index, key, delta, key) for key in delta if key != "role")
    yield Delta(index, "function_call", delta.get("function_call") or {}, "arguments", "arguments")
    for position, call in enumerate(delta.get("tool_calls") or ()):
        number = call.get("index", call.get("id") or position)
        yield Delta(index, ("function", number), call.get("function") or {}, "arguments", "arguments")
        yield Delta(index, ("custom", number), call.get("custom") or {}, "input")
