import pytest

from adapters.slack import views
from adapters.slack.payloads import Reader
from core.channel import PRESENT, About, Button, Card, Editable, Queue, Queued, Text
from core.inputs import Place, StaffReply
from tests.fakes import slack_rules as rules
from tests.waiting import until

FORM = [Editable("amount", "10"), Editable("note", ""), Editable("essay", "x" * 5000)]
CARD = Card(title="Pay?", kind="approval", buttons=[Button("Edit", "c:r:edit", form=FORM)])


async def post(slack, channel, content, place=None):
    await channel.send(place or channel.staff, content, key="k", again=False)
    return slack.messages(slack.staff_channel)[-1]


def queue_of(card, count):
    item = Queued(card=card, age="5 min", place=Place("slack", "C0STAFF"), ref="1.1")
    return Queue(summary="Waiting", items=[item] * count)


async def test_short_fields_share_a_row_and_only_ids_are_markup(slack, channel):
    card = Card(
        title="Help",
        kind="emergency",
        fields=[("From", "<@U0EVE>"), ("Phone", "*1*"), ("Message", "long " * 50)],
        about=About(text="<!here>", verified=True),
        mention=["U0ANN", "S0NURSES", "U1><!channel"],
    )
    slack.groups["S0NURSES"] = ["U0BEA"]
    posted = await post(slack, channel, card)
    assert posted.notified == {"U0ANN", "U0BEA"}
    assert [len(block.get("fields", ())) for block in posted.raw["blocks"]] == [0, 0, 0, 2, 0]
    marked_up = [text for kind, text in rules.texts(posted.raw["blocks"]) if kind == "mrkdwn"]
    assert marked_up == ["<@U0ANN> <!subteam^S0NURSES>"]
    (again,) = channel.split(Text("Still waiting", mention=["U0ANN"]))
    repeat = await post(slack, channel, again, channel.under(channel.staff, posted.ts))
    assert repeat.notified == {"U0ANN"} and repeat.raw["reply_broadcast"]


@pytest.mark.parametrize(
    ("markup", "extra", "private", "attachment"),
    [
        ("mail a@b.io @ 5, see https://b.io", {}, False, False),
        ("<@U0BOT> tell them", {}, False, False),
        ("*// a note*", {}, True, False),
        ("@bea is this the one?", {}, True, False),
        ("is this the one, @bea?", {}, True, False),
        ("is it? <!subteam^S0NURSES>", {}, True, False),
        ("", {"subtype": "file_share", "files": [{"id": "F1"}]}, False, True),
        ("see", {"attachments": [{"is_share": True, "text": "words"}]}, False, True),
        ("see", {"attachments": [{"blocks": [{"type": "table", "rows": []}]}]}, False, True),
    ],
)
async def test_a_reply_says_what_is_not_for_the_person(
    slack, channel, host, markup, extra, private, attachment
):
    card = await post(slack, channel, CARD)
    await slack.say(card.channel, "U0ANN", markup, card.ts, **extra)
    assert [(one.private, one.attachment) for one in host.inputs] == [(private, attachment)]


async def test_a_remark_stays_private_when_its_mention_is_edited_out(slack, channel, host):
    card = await post(slack, channel, CARD)
    await slack.edit(await slack.say(card.channel, "U0ANN", "<@U0BEA> odd", card.ts), "Bea, odd")
    assert [reply.private for reply in host.inputs] == [True, True]


async def test_a_form_stays_open_until_it_is_right(slack, either, host):
    host.front_desk.forms["c:r:edit"] = FORM
    await slack.click(await post(slack, either, CARD), "Edit", "U0ANN")
    await slack.submit("U0ANN", amount="wrong")
    assert slack.modals["U0ANN"]["errors"] == {"amount": "Not that."} and not host.inputs
    await slack.submit("U0ANN", amount="12")
    assert [press.edits for press in host.inputs] == [{"amount": "12", "note": ""}]
    assert not slack.modals


@pytest.mark.parametrize("value", ["x", "x" * 90, "&" * 9000])
@pytest.mark.parametrize("fields", [0, 19, 300])
def test_a_long_queue_fits_and_counts_what_is_left_out(value, fields):
    card = Card(title=value, fields=([("a", value), ("b", "c")] * 150)[:fields], notes=[value])
    queue = queue_of(card, 200)
    message, home = views.queue_message(queue, value), views.queue_home(queue, value)
    rules.check_message(message)
    rules.check_view(home, "home")
    for blocks in (message["blocks"], home["blocks"]):
        *_, (_, last) = rules.texts(blocks)
        assert last == f"… +{200 - blocks.count({'type': 'divider'})}" != "… +200"


async def test_a_home_tab_shows_a_refusal_and_follows_an_erasure(slack, channel, host):
    host.front_desk.queues["U0ANN"] = queue_of(CARD, 1)
    card = await post(slack, channel, CARD)
    await slack.open_home("U0ANN")
    await until(lambda: slack.homes)
    await slack.click(home := slack.homes["U0ANN"], "Edit", "U0ANN")
    assert host.inputs[0].listed
    await channel.answer(host.inputs[0], "Too late")
    await until(lambda: "Too late" in home.text)
    host.front_desk.queues["U0ANN"] = queue_of(CARD, 0)
    await channel.edit(channel.staff, card.ts, Card(title="Erased"))
    await until(lambda: "Pay?" not in home.text)


@pytest.mark.parametrize("fault", [429, "ratelimited", 503])
async def test_a_home_tab_that_is_put_off_is_published_again(slack, channel, host, fault):
    host.front_desk.queues["U0ANN"] = queue_of(CARD, 1)
    slack.fail("views.publish", fault)
    await slack.open_home("U0ANN")
    await until(lambda: slack.homes)
    assert "Pay?" in slack.homes["U0ANN"].text


async def test_the_command_for_the_queue_needs_no_call_that_could_be_limited(slack, either, host):
    host.front_desk.queues["U0ANN"] = queue_of(CARD, 1)
    slack.chaos = lambda method: 429
    assert await slack.command("U0ANN", "pending")
    assert "Pay?" in slack.ephemerals[0].text


@pytest.mark.parametrize("listed", [True, False])
async def test_the_answer_to_a_press_outlasts_a_429(slack, channel, host, listed):
    host.front_desk.queues["U0ANN"] = queue_of(CARD, 1)
    await slack.command("U0ANN", "pending")
    shown = slack.ephemerals[0] if listed else await post(slack, channel, CARD)
    await slack.click(shown, "Edit", "U0ANN")
    slack.fail("response_url" if listed else "chat.postEphemeral", 429)
    await channel.answer(host.inputs[0], "Too late")
    assert "Too late" in slack.ephemerals[-1].text


async def test_an_app_with_the_first_manifest_is_told_what_it_could_gain(slack, channel):
    slack.members[slack.staff_channel] = [f"U{n}" for n in range(1500)]
    assert await channel.in_chat("U1499", slack.staff_channel)
    slack.scopes -= {"channels:read", "groups:read", "users:read"}
    slack.members[slack.general] = ["U1"]
    assert not await channel.in_chat("U1", slack.general)
    works, lines = zip(*await channel.diagnose(), strict=True)
    assert all(works) and all(word in str(lines) for word in ("groups:read", "app_home_opened"))


async def test_whoever_is_present_is_called_with_here(slack, channel):
    posted = await post(slack, channel, Card(title="Help", kind="emergency", mention=[PRESENT]))
    assert posted.raw["blocks"][0]["text"]["text"] == "<!here>"


@pytest.mark.parametrize(("first", "private"), [("// is she lying", True), ("lie down", False)])
def test_a_remark_stays_private_through_a_second_edit(first, private):
    reader = Reader("U0BOT", ["C0STAFF"])
    said = {"user": "U0ANN", "ts": "2.0", "thread_ts": "1.0", "text": first}
    where = {"type": "message", "channel": "C0STAFF"}
    found = reader.event(where | said, ())
    for ts, text in [("3.0", "lying"), ("4.0", "lying?")]:
        before, said = said, said | {"text": text, "edited": {"ts": ts}}
        change = {"subtype": "message_changed", "message": said, "previous_message": before}
        found += reader.event(where | change, ())
    assert [one.input.private for one in found] == [private] * 3


async def test_naming_the_bot_under_a_card_in_a_second_staff_channel_is_only_a_reply(
    slack, make, host
):
    host.front_desk.staff_chats = [slack.general]
    await (channel := make()).start(host)
    ts = await channel.send(Place("slack", slack.general), CARD, key="k", again=False)
    await slack.say(slack.general, "U0ANN", "<@U0BOT> come at nine", ts)
    assert [type(one) for one in host.inputs] == [StaffReply]
