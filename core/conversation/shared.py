"""A conversation's view of the rows that it shares with others: its person's, and the bot's.

A row is written only by the conversation that holds it, in that conversation's own checkpoint,
so a change is neither lost nor made twice. A change is a function. It is applied to the view at
once, and again to the row as it stands if that has to be read afresh before it is written.

Holders never wait for each other in a circle. A conversation takes its person's row before any
other, and lets it go last. An owner waits only for that row and then the bot's, so whoever holds
the bot's can always commit. A row that a step waits for is let go at its holder's next commit.
"""

import asyncio
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter, ValidationError

from core.conversation.services import Services
from core.person import App, Person, person_id
from core.record import Record
from core.store import Checkpoint, SharedRow, Store

T = TypeVar("T")

PIN_SECONDS = 2.0
"""The longest that a step can keep others from a row while it runs."""


@dataclass(slots=True)
class View(Generic[T]):
    kind: type[T]
    key: SharedRow
    """Names the row. Its body is the one last read or written."""
    value: T
    unwritten: list[Callable[[T], T]] = field(default_factory=list)
    hold: "asyncio.Task[int] | None" = None
    """Gives the epoch under which the row is held."""
    pins: dict[str, asyncio.TimerHandle] = field(default_factory=dict)

    def show(self, body: str | None) -> None:
        if body != self.key.body:
            self.key = self.key._replace(body=body)
            self.value = read_shared(self.kind, body)
            for change in self.unwritten:
                self.value = change(self.value)


class SharedRows:
    def __init__(
        self,
        services: Services,
        prefix: str,
        record: Record,
        changed: Callable[[], object],
    ) -> None:
        self._services = services
        self._prefix = prefix
        self._record = record
        self._changed = changed
        self._closed = False
        self._views: dict[tuple[type, str], View[Any]] = {}
        self.app = self.view(App)
        self._address = record.address
        self._person = self.view(Person, person_id(record.address))

    @property
    def person(self) -> View[Person]:
        if (address := self._record.address) is not self._address:
            self._address, self._person = address, self.view(Person, person_id(address))
        return self._person

    def view(self, kind: type[T], name: str = "") -> View[T]:
        """It is empty until it has been read or held."""
        if (kind, name) not in self._views:
            self._views[kind, name] = View(kind, shared_key(self._prefix, kind, name), kind())
        return self._views[kind, name]

    async def read(self, *views: View[Any]) -> None:
        before = {view.key.id: view.key for view in views if not view.hold}
        bodies = await self._services.patiently(self._services.store.shared_rows, list(before))
        for view in views:
            if not view.hold and view.key is before.get(view.key.id):  # or ours is the newer
                view.show(bodies.get(view.key.id))

    def change(self, view: View[T], change: Callable[[T], T]) -> None:
        view.value = change(view.value)
        view.unwritten.append(change)
        self._changed()

    async def pin(self, views: Iterable[View[Any]], step: str) -> None:
        """Bring these up to date, and keep others from them until `unpin`, or for a short while."""
        views = sorted(views, key=lambda view: view.key.id)
        while not (self._closed or all(_is_held(view) and step in view.pins for view in views)):
            self.unpin(step)  # so that rows are always taken in one order
            for view in views:
                await self._hold(view)
                loop = asyncio.get_running_loop()
                view.pins[step] = loop.call_later(PIN_SECONDS, self.unpin, step)

    def unpin(self, step: str) -> None:
        for view in self._views.values():
            if timer := view.pins.pop(step, None):
                timer.cancel()
                self._changed()

    async def hold_changed(self) -> None:
        """Once this returns, and before any other `await`, `write` can follow."""
        while unheld := [v for v in self._views.values() if v.unwritten and not _is_held(v)]:
            await self._hold(unheld[0])

    def write(self, checkpoint: Checkpoint, now: float) -> None:
        for view in self._views.values():
            if view.unwritten:
                assert view.hold
                view.unwritten = []
                view.key = view.key._replace(body=write_shared(view.value), updated=now)
                checkpoint.shared.append((view.key, view.hold.result()))

    async def let_go(self) -> None:
        """Free the rows that are committed and no longer in use."""
        if held := [view for view in self._views.values() if view.hold]:
            for view in sorted(held, key=lambda view: view.kind is Person):
                if _is_held(view) and not self._in_use(view):
                    await self._free(view)

    async def close(self) -> None:
        """Free every row as the owner leaves. A tool that outlasts it can then take none."""
        self._closed = True
        # The journal and this refer to each other. Left so, the whole conversation would wait for
        # the garbage collector, which then takes a tenth of the CPU.
        self._changed = lambda: None
        if held := [view for view in self._views.values() if view.hold]:
            await asyncio.gather(*map(self._free, held))

    def _in_use(self, view: View[Any]) -> bool:
        others = (one.hold for one in self._views.values() if one.kind is not Person)
        return bool(view.pins or view.unwritten) or (view.kind is Person and any(others))

    async def _free(self, view: View[Any]) -> None:
        if hold := view.hold:
            view.hold = None
            await self._services.patiently(self._services.store.let_go, view.key.id, await hold)

    async def _hold(self, view: View[Any]) -> None:
        while not (self._closed or _is_held(view)):
            its_turn = view.kind is Person or view.hold or _is_held(self.person)
            first = view if its_turn else self.person
            first.hold = first.hold or asyncio.create_task(self._take(first))
            await asyncio.shield(first.hold)

    async def _take(self, view: View[Any]) -> int:
        epoch, body = await self._services.patiently(self._services.store.hold, view.key.id)
        view.show(body)
        self._changed()  # so that it is let go, even if whoever wanted it was cancelled
        return epoch


def _is_held(view: View[Any]) -> bool:
    return view.hold is not None and view.hold.done()


_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


def shared_key(prefix: str, kind: type, name: str = "") -> SharedRow:
    return SharedRow.named(prefix, kind.__name__, name)


def read_shared(kind: type[T], body: str | None) -> T:
    """A row that cannot be read counts as empty, so that it silences nobody."""
    try:
        value: T = _adapter(kind).validate_json(body or "{}")
    except ValidationError:
        return kind()
    return value


async def load_shared(store: Store, prefix: str, kind: type[T], name: str = "") -> T:
    """A row as it stands, for those who only look."""
    id = shared_key(prefix, kind, name).id
    return read_shared(kind, (await store.shared_rows([id])).get(id))


def write_shared(value: object) -> str | None:
    body = _adapter(type(value)).dump_json(value, exclude_defaults=True).decode()
    return None if body == "{}" else body
