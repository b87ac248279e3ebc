"""The small states that the timer holds in memory."""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any, Generic, TypeVar

from sqlalchemy import Connection, delete, func, select

from watchclock_shared.messages.wire import decode, encode
from watchclock_shared.time.correction import ClockCorrection

from . import tables
from .base import Store

S = TypeVar("S")
_states = tables.states.c
_FEW = 2000  # more ids than this do not fit in one query, and it is as quick to read them all


class StateStore(Store, Generic[S]):
    """The frozen states of one kind, by id. `put` and `remove` are the only ways to change them."""

    table = tables.states

    def __init__(self, connection: Connection, kind: str, shape: type[S]) -> None:
        super().__init__(connection)
        self._kind = kind
        self._shape = shape
        self._unwritten: set[str] = set()
        self._before: dict[str, S | None] = {}  # for `discard`: what each changed state was

    @cached_property
    def _loaded(self) -> dict[str, S]:
        return self._read(None)

    @property
    def all(self) -> Mapping[str, S]:
        return self._loaded

    def __getitem__(self, name: str) -> S:
        return self._loaded[name]

    def get(self, name: str) -> S | None:
        return self._loaded.get(name)

    def some(self, names: Collection[str]) -> Mapping[str, S]:
        """At least those of `names` that exist. A query about a few need not read them all."""
        return self._read(names) if len(names) <= _FEW else self.all

    def field_of_each(self, field: str) -> dict[str, Any]:
        """One field of every state as it is stored, by id. It is far quicker than decoding them."""
        query = select(_states.id, func.json_extract(_states.data, f"$.{field}"))
        return dict(self._execute(query.where(_states.kind == self._kind)).all())

    def put(self, name: str, state: S) -> None:
        if name in self._unwritten and name in self._before:
            self._loaded[name] = state  # it is to be written anyway, so comparing would be wasted
        elif state != self._loaded.get(name):
            self.put_even_if_unchanged(name, state)

    def put_even_if_unchanged(self, name: str, state: S) -> None:
        self._before.setdefault(name, self._loaded.get(name))
        self._loaded[name] = state
        self._unwritten.add(name)

    def remove(self, name: str) -> None:
        self._before.setdefault(name, self._loaded.pop(name))
        self._unwritten.discard(name)
        self._execute(delete(self.table).where(_states.kind == self._kind, _states.id == name))

    def shift_times(self, correction: ClockCorrection) -> None:
        for name, state in list(self.all.items()):
            self.put(name, correction.applied_to(state))

    def keep(self) -> None:
        self._before.clear()

    def discard(self) -> None:
        super().discard()
        for name, state in self._before.items():
            if state is None:
                self._loaded.pop(name, None)
            else:
                self._loaded[name] = state
        self._before.clear()
        self._unwritten.clear()

    def _queue_changes(self) -> None:
        for name in sorted(self._unwritten):
            self._put(kind=self._kind, id=name, data=encode(self._loaded[name]).decode())
        self._unwritten.clear()

    def _read(self, names: Collection[str] | None) -> dict[str, S]:
        query = select(_states.id, _states.data).where(_states.kind == self._kind)
        if names is not None:
            query = query.where(_states.id.in_(names))
        return {name: decode(self._shape, data) for name, data in self._execute(query)}
