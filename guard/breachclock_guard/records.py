"""Reading the application's own records, which may be mappings or objects."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

MISSING = object()
_Tree = dict[str, "_Tree | None"]


def value_of(record: object, name: str) -> Any:
    if isinstance(record, Mapping):
        return record.get(name, MISSING)
    value = (
        MISSING
        if name.startswith("_") or isinstance(record, str | bytes | int | float)
        else getattr(record, name, MISSING)
    )
    return MISSING if callable(value) else value


def only(record: object, paths: Iterable[str]) -> Any:
    """A copy with these dotted paths and nothing else. A path passes through lists."""
    tree: _Tree = {}
    for path in sorted(paths, key=len, reverse=True):
        *parents, last = _plain(path).split(".")
        branch = tree
        for name in parents:
            inner = branch[name] = branch.get(name) or {}
            branch = inner
        branch[last] = None
    kept = _pruned(record, tree)
    return {} if kept is MISSING else kept


def shared(first: Iterable[str], second: Iterable[str]) -> list[str]:
    """The paths that both allow. `user` and `user.name` share the second."""
    pairs = (sorted((_plain(one), _plain(other)), key=len) for one in first for other in second)
    return [long for short, long in pairs if f"{long}.".startswith(f"{short}.")]


def _plain(path: str) -> str:
    return path.replace("[]", "").replace("[*]", "")


def _pruned(value: object, tree: _Tree | None) -> Any:
    if tree is None or value is None or value is MISSING:
        return value
    if isinstance(value, list | tuple | set | Iterator):
        return [item for item in (_pruned(one, tree) for one in value) if item is not MISSING]
    kept = {name: _pruned(value_of(value, name), branch) for name, branch in tree.items()}
    return {name: one for name, one in kept.items() if one is not MISSING} or MISSING
