import pytest

from adapters.telegram import forms, listings
from core.channel import PRESENT, Button, Card, Editable, Queue, Queued, Text
from core.inputs import Address, Place, StaffReply
from tests.waiting import until

GROUP = Place("telegram", "-100")


@pytest.mark.parametrize(
    ("names", "reply", "edits"),
    [
        (
            "amount note",
            "Amount : 5\nnote: at 9:30\nsharp",
            {"amount": "5", "note": "at 9:30\nsharp"},
        ),
        ("amount note", "amount: …\nnote:", {"note": ""}),
        ("amount note", "amont: 5", {}),
        ("when", "9:30", {"when": "9:30"}),
    ],
)
def test_a_form_is_read_from_a_reply(names, reply, edits):
    assert forms.filled([Editable(name, "") for name in names.split()], reply) == edits


async def test_a_huge_emergency_still_mentions(telegram, channel):
    card = Card(title="Help", fields=[("Message", "@someone " * 900)], mention=["1", "2"])
    await channel.send(GROUP, card, key="k", again=False)
    assert telegram.sent(-100)[0].mentioned == {1, 2}


async def test_only_a_groups_members_are_in_it(telegram, channel):
    telegram.members[-100].add(1)
    assert [await channel.in_chat(user, "-100") for user in "12"] == [True, False]


async def test_members_are_found_in_a_group_that_has_moved_unseen(telegram, channel):
    telegram.migrated[-100] = -1009
    telegram.members[-1009].add(1)
    assert [await channel.in_chat(user, "-100") for user in "12"] == [True, False]


@pytest.mark.parametrize("stopping", [False, True])
async def test_a_listing_turns_and_then_forgets_its_cards(
    telegram, channel, host, monkeypatch, stopping
):
    cards = [Card(title=name, buttons=[Button("Yes", "c:r:yes")]) for name in ("Jane", "Omar")]
    items = [Queued(card=card, age="5 min", place=GROUP, ref="1") for card in cards]
    queue = host.front_desk.queues["1"] = Queue(summary="Waiting: 2", items=items)
    await channel.show_queue(Address("telegram", "", "1", "1"), queue)
    listing = await telegram.wait(1, "Jane")
    turn = telegram.press(listing, "▶", 1)
    await until(lambda: turn in telegram.toasts)
    assert "Omar" in listing.text
    if stopping:
        await channel.close()
    else:
        monkeypatch.setattr(listings, "SHOWN_SECONDS", 0)
        telegram.press(listing, "◀", 1)
    await until(lambda: listing.text == "Waiting: 2")


@pytest.mark.parametrize(
    ("first", "restart", "private"),
    [
        ("// is she lying?", False, True),
        ("@colleague is she lying?", False, True),
        ("@Иван is she lying?", False, True),
        ("// is she lying?", True, True),
        ("Are you lieing down?", False, False),
    ],
)
async def test_an_edit_cannot_make_a_remark_public(
    telegram, channel, make, host, first, restart, private
):
    await channel.send(GROUP, Card(title="Handoff"), key="k", again=False)
    written = telegram.reply(telegram.sent(-100)[0], first, user=9)
    assert (await host.input()).private == private
    if restart:
        await until(lambda: not telegram.pending)
        await channel.close()
        await make().start(host)
    telegram.edit(written, "Lying?")
    edited = await host.input()
    assert (edited.text, edited.private) == ("Lying?", private)


async def test_a_remark_under_a_question_is_not_its_answer(telegram, channel, host):
    card = Card(title="Pay?", buttons=[Button("Deny", "c:r:reason", prompt="Say why.")])
    await channel.send(GROUP, card, key="k", again=False)
    telegram.press(telegram.sent(-100)[0], "Deny", user=9)
    telegram.reply(await telegram.wait(-100, "Say why."), "// wait, let me ask", user=9)
    assert isinstance(await host.input(), StaffReply)


async def test_a_call_to_whoever_is_present_is_an_ordinary_message(telegram, channel):
    await channel.send(GROUP, Text("Still open", mention=[PRESENT]), key="k", again=False)
    assert telegram.texts(-100) == ["Still open"]


async def test_each_language_has_its_own_menu(telegram, make, host):
    host.menus = {"es": {"help": "Ayuda"}, "pt-br": {"help": "Ajuda"}, "zh": {"help": "帮助"}}
    await make().start(host)
    assert telegram.menus == {"es": {"help": "Ayuda"}, "zh": {"help": "帮助"}}


async def test_a_second_staff_group_has_the_queue_and_starts_no_conversation(telegram, make, host):
    host.front_desk.staff_chats = ["-200"]
    host.front_desk.queues["9"] = Queue(summary="Nothing waits")
    telegram.members[-200] = {9}
    await (channel := make(groups=True)).start(host)
    await channel.send(Place("telegram", "-200"), Card(title="Handoff"), key="k", again=False)
    telegram.reply(telegram.sent(-200)[0], "Come at nine", user=9)
    telegram.post(9, chat=-200, text="/pending")
    await until(lambda: "Nothing waits" in telegram.texts(9) + telegram.texts(-200))
    assert [type(one) for one in host.inputs] == [StaffReply]
