import json
import random

from core.event_pages import read_pages, write_page
from core.events import Event

PATHS = ["", "lab@1", "lab@1/intake@1", "lab@1/intake@2", "lab@2/orders@1"]


def any_event(pick):
    return Event(
        kind=pick(["user", "node", "model"]),
        time=pick([0.0, 1_800_000_000.25, 1_800_000_001.5]),
        run=pick([0, 1, 2]),
        author=pick(["", "lab", "intake", "orders"]),
        path=pick(PATHS),
        branch=pick(["", "left"]),
        forks=pick([(), ["both.0"], ["both.1"]]),
        message=pick([None, "", "Hello"]),
        output=pick([None, "", "Hello", "Goodbye", 0, {"in": "time"}]),
        state=pick([None, {"path": "home"}]),
    )


def comparable(event):
    fields = {name: getattr(event, name) for name in Event.__slots__}
    return fields | {"forks": list(event.forks)}


def test_pages_read_back_as_the_events_that_were_written():
    chance = random.Random(1)
    pages = [[any_event(chance.choice) for _ in range(chance.randint(1, 6))] for _ in range(500)]
    written = [comparable(event) for page in pages for event in page]
    assert [comparable(event) for event in read_pages(map(write_page, pages))] == written


def test_a_page_says_once_what_its_events_share():
    origin = {"time": 5.0, "run": 1, "author": "intake", "path": "lab@1/intake@2"}
    page = write_page([Event(message="Hello", **origin), Event(output="Bye", **origin)])
    assert json.loads(page) == [
        {"kind": "node", "time": 5.0, "run": 1, "in": "lab@1/intake@2", "message": "Hello"},
        {"kind": "node", "output": "Bye"},
    ]
