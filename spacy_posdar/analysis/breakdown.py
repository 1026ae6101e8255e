"""Which row of a table an act counts towards: its dialogue, its speaker, or a field of the input."""

import json
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any

from ..errors import InputError
from ..records import Dialogue

By = str | Sequence[str]
Key = tuple[Any, ...]
Row = dict[str, Any]
_ABSENT = object()


class Breakdown:
    def __init__(self, by: By) -> None:
        self.names = [by] if isinstance(by, str) else list(dict.fromkeys(by))
        self._unseen = set(self.names) - {"dialogue", "speaker"}
        self._offered: dict[str, Any] | None = None

    def keys(self, dialogue: Dialogue) -> list[Key]:
        """Each act's values of `names`."""
        acts = dialogue.utterances
        if self._offered is None and acts:
            self._offered = dialogue.fields | acts[0].fields
        if not self.names:
            return [()] * len(acts)
        return list(zip(*(self._values(dialogue, name) for name in self.names)))

    def check(self) -> None:
        """Refuse a name that none of the dialogues had."""
        if self._unseen and self._offered is not None:
            offered = ", ".join(dict.fromkeys(["dialogue", "speaker", *self._offered]))
            raise InputError(f"no field {min(self._unseen)!r} in the input; it has {offered}")

    def _values(self, dialogue: Dialogue, name: str) -> Iterable[Any]:
        acts = dialogue.utterances
        if name == "speaker":
            return [act.speaker for act in acts]
        if name == "dialogue":
            return repeat(dialogue.id, len(acts))
        shared = self._field(dialogue.fields, name, None)
        return [self._field(act.fields, name, shared) if act.fields else shared for act in acts]

    def _field(self, fields: dict[str, Any], name: str, default: Any) -> Any:
        value: Any = fields.get(name, _ABSENT)
        if value is _ABSENT and "." in name:
            value = fields
            for part in name.split("."):
                value = value.get(part, _ABSENT) if isinstance(value, dict) else _ABSENT
        if value is _ABSENT:
            return default
        self._unseen.discard(name)
        if isinstance(value, list | dict):
            return json.dumps(value, ensure_ascii=False)
        return default if value is None or value == "" else value


def free_name(name: str, kind: str, taken: Iterable[str]) -> str:
    """`name`, or `name_kind` where a column has that name already."""
    taken = set(taken)
    while name in taken:
        name = f"{name}_{kind}"
    return name


def keyed_row(names: list[str], key: Key, figures: Row) -> Row:
    """A field that is named like one of the figures gives way to it."""
    return {
        free_name(name, "field", figures) if name in figures else name: v for name, v in zip(names, key)
    } | figures
