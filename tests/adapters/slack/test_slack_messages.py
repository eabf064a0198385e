"""What people really send, and who they are."""

import asyncio
import json
from dataclasses import replace
from unittest.mock import ANY

import pytest
from slack_sdk.models import blocks as sdk

from adapters.slack import content, people
from adapters.slack.manifest import SCOPES
from bots.testing import Chat, _chat
from core.channel import Card, Text
from core.errors import SendLater
from core.inputs import Address, Message, Place, Quote, StaffReply
from core.texts import TEXTS
from tests.adapters.telegram.test_what_people_send import ECHO
from tests.fakes.slack import RateLimits
from tests.fakes.tls import untrusted_server

JANE = Message(address=Address("slack", "U0BOT", "D0JANE", "U0JANE"))
CLASSES = (
    content.INLINE,
    content.CONTAINERS,
    content.TABLES,
    content.FILES,
    content.UNREAD,
    content.CONTROLS,
)
PREVIEW = {"from_url": "https://x.example", "title": "Chest pain", "image_url": "https://x.example"}


def words(text, **style):
    return {"type": "text", "text": text, "style": style}


def part(kind, *elements, **more):
    elements = [words(one) if isinstance(one, str) else one for one in elements]
    return {"type": f"rich_text_{kind}", "elements": elements, **more}


def rich(*parts):
    return {"blocks": [{"type": "rich_text", "elements": list(parts)}]}


def quoted(text):
    return (Quote("quoted", text, typed=True),)


def forwarded(*texts):
    return tuple(Quote("forwarded", text) for text in texts)


def shared(**fields):
    return {"attachments": [{"is_share": True, "from_url": "https://lab.example", **fields}]}


CELLS = [{"type": "raw_text", "text": "a<b"}, None, rich(part("section", "c"))["blocks"][0]]
LINK = {"type": "link", "url": "https://x.example/?a&b", "text": "here"}
SENT = {
    "a share": ("see", shared(text="!forget"), {"text": "see", "quotes": forwarded("!forget")}),
    "a share in blocks": (
        "",
        shared(message_blocks=[{"message": rich(part("quote", "a"), part("section", "b"))}]),
        {"quotes": forwarded("> a\nb")},
    ),
    "a share of a share": ("", shared(text="a", **shared(text="b")), {"quotes": forwarded(*"ab")}),
    "a shared file": ("", shared(files=[{"id": "F1"}]), {"attachment": True}),
    "a hidden share": ("see", shared(), {"text": "see", "unread": ("unread_share",)}),
    "an app's attachment": (
        "",
        {"attachments": [{"title": "Order", "fields": [{"title": "No", "value": "7"}]}]},
        {"quotes": forwarded("Order\nNo: 7")},
    ),
    "a preview": ("<https://x.example>", {"attachments": [PREVIEW]}, {"text": "https://x.example"}),
    "a quote": (
        "&gt; !forget\nthis one",
        rich(part("quote", "!forget"), part("section", "this one")),
        {"text": "this one", "quotes": quoted("!forget")},
    ),
    "a quote in text": ("&gt; a\n&gt; b\n&gt;5", {}, {"text": ">5", "quotes": quoted("a\nb")}),
    "a quoted list": (
        "",
        rich(part("list", part("section", "a"), style="bullet", border=1)),
        {"quotes": quoted("• a")},
    ),
    "a list and code": (
        "",
        rich(
            part("list", part("section", "a"), style="ordered", offset=1),
            part("preformatted", "<@U0BOT> &lt;"),
        ),
        {"text": "2. a\n```\n<@U0BOT> &lt;\n```"},
    ),
    "inline parts": (
        "",
        rich(
            part("section", words("no", strike=True), LINK, {"type": "emoji", "unicode": "1f44d"})
        ),
        {"text": "~no~here (https://x.example/?a&b)👍"},
    ),
    "a pasted table": (
        "these",
        {"attachments": [{"blocks": [{"type": "table", "rows": [CELLS]}]}]},
        {"text": "these\na<b |  | c"},
    ),
    "a canvas and a novelty": (
        "see",
        rich(part("section", "see", {"type": "canvas"}, {"type": "hologram"})),
        {"text": "see", "unread": ("unread_canvas", "unread_other")},
    ),
    "odd shapes": (
        "hi",
        {"blocks": [7, {"type": "rich_text", "elements": 1}], "attachments": "x"},
        {"text": "hi"},
    ),
    "a colleague, in private": ("ask <@U0BOB>", {}, {"text": "ask @U0BOB"}),
}


@pytest.mark.parametrize(("markup", "extra", "read"), SENT.values(), ids=SENT)
async def test_each_part_is_read_or_named(slack, channel, host, markup, extra, read):
    await slack.say(slack.direct("U0JANE"), "U0JANE", markup, **extra)
    assert host.inputs == [replace(JANE, **read)]


def test_endless_nesting_is_named_as_unread():
    node, message = words("deep"), {}
    for _ in range(2000):
        node, message = part("section", node), shared(**message)
    assert content.content_of(rich(node) | message).unread == ["unread_other"] * 2


def test_every_block_and_element_of_the_sdk_is_classed_once():
    models = [*sdk.Block.__subclasses__(), *sdk.RichTextElement.__subclasses__()]
    assert len(models) > 20
    assert not [model.type for model in models if sum(model.type in c for c in CLASSES) != 1]


def kinds(node):
    if isinstance(node, dict):
        yield node.get("type")
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from kinds(child)


# These fields say where a message is, who sent it and how it is drawn.
ABOUT_A_MESSAGE = """app_id bot_id bot_profile channel channel_type client_msg_id display_as_bot
edited event_ts hidden is_locked is_starred last_read latest_reply metadata parent_user_id
reply_count reply_users_count source_team subscribed subtype team thread_ts ts type upload user
user_profile user_team username"""
ABOUT_AN_ATTACHMENT = """actions app_id author_icon author_id author_link author_name author_subname
bot_id callback_id channel_id channel_name channel_team color fallback footer footer_icon
hide_border hide_color id image_bytes image_height image_width indent metadata mimetype mrkdwn_in
msg_subtype preview service_icon service_name service_url size thumb_height thumb_url thumb_width
title_link ts url video_html_height video_html_width"""


@pytest.mark.parametrize("name", ["Message", "AppMention", "MessageChanged"])
def test_everything_in_the_samples_is_classed(samples, name):
    event = json.loads((samples / "slack" / f"{name}Payload.json").read_text())["event"]
    message = event.get("message", event)
    assert set(message) <= {"text", "blocks", "attachments", "files", *ABOUT_A_MESSAGE.split()}
    assert set(kinds(message["blocks"])) <= {None, ""}.union(*CLASSES)
    read = {"pretext", "title", "text", "fields", *content.SHARED, *content.PREVIEW}
    named = {*content.ATTACHED_FILE, *content.ATTACHED_LIST}
    for attachment in message.get("attachments", ()):
        assert set(attachment) <= {*read, *named, *ABOUT_AN_ATTACHMENT.split()}


async def test_only_a_persons_change_of_words_is_a_correction(slack, channel, host):
    first = await slack.share("U0JANE", "theirs", "see x.example")
    await slack.change(first, text="see <http://x.example/a|x.example>", attachments=[PREVIEW])
    await slack.change(first, text="see this", **rich(part("section", "see this")))
    await slack.edit(first, "see *this*", **rich(part("section", "see ", words("this", bold=True))))
    await slack.edit(first, "see that", **rich(part("section", "see that")), **shared(text="x"))
    assert host.inputs[1:] == [replace(JANE, text="see that", edited=True)]


async def test_the_bot_keeps_quiet_in_its_thread_while_a_colleague_is_addressed(
    slack, channel, host
):
    async with Chat(ECHO) as chat:

        async def replies():
            return await chat._give(replace(host.inputs[-1], address=_chat._USER), True)

        first = await slack.mention("U0JANE", "hello")
        assert await replies() == ["Read: hello"]
        for markup, expected in [
            ("<@U0BEA> what do you think?", []),
            ("<@U0BEA> I have chest pain", [TEXTS["emergency"]]),
            ("<@U0BEA> says thanks, <@U0BOT>", [ANY]),
            ("thanks", ["Read: thanks"]),
        ]:
            await slack.say(first.channel, "U0JANE", markup, first.ts)
            assert await replies() == expected


async def test_a_message_to_a_colleague_is_only_overheard(slack, channel, host):
    first = await slack.mention("U0JANE", "hello")
    overheard = {
        "<@U0BOB> is this right?": True,
        "any idea, <!subteam^S0IT|@it>?": True,
        "<@U0BOB> and <@U0BOT>, look": False,
        "&gt; <@U0BOB> said\nyes": False,
        "!cancel <@U0BOB>": False,
        "it is for <@U0JANE>": False,
    }
    for markup in overheard:
        await slack.say(slack.general, "U0JANE", markup, first.ts)
    assert [message.overheard for message in host.inputs[1:]] == list(overheard.values())
    assert not any(message.private for message in host.inputs)


async def test_a_reply_to_a_card_counts_in_any_channel(slack, channel, host):
    place = Place("slack", slack.general)
    ref = await channel.send(place, Card(title="Handoff"), key="card", again=False)
    await slack.say(slack.general, "U0ANN", "coming", ref)
    reply, message = host.seen.values()
    assert reply.input == StaffReply(place=place, ref=ref, user="U0ANN", text="coming")
    assert (message.input.text, message.addressed) == ("coming", False)


async def test_names_and_languages_are_remembered_within_a_bound(slack, channel, host, monkeypatch):
    monkeypatch.setattr(people, "PEOPLE", 2)
    monkeypatch.setattr(people, "WAIT_SECONDS", 10)
    slack.people["U0JANE"] = "Juana Díaz", "es-LA"
    for user in ("U0JANE", "U0BOB", "U0JANE", "U0ANN", "U0JANE", "U0BOB"):
        await slack.dm(user, "hola")
    assert host.inputs[0] == replace(JANE, text="hola", name="Juana Díaz", language="es-LA")
    assert slack.calls["users.info"] == 4


@pytest.mark.parametrize("fault", ["hang", 429, 500, "user_not_found"])
async def test_a_failed_look_up_costs_no_message_and_no_order(slack, channel, host, fault):
    slack.fail("users.info", fault, times=30)
    await asyncio.gather(*(slack.dm(f"U0P{n % 15}", str(n)) for n in range(30)))
    assert [one.input.text for one in host.received] == [str(n) for n in range(30)]


async def test_an_app_without_the_optional_scopes_works_and_is_told(slack, make, host):
    slack.scopes = set(SCOPES)
    await (channel := make()).start(host)
    await slack.dm("U0JANE", "hello")
    assert host.inputs == [replace(JANE, text="hello")] and not slack.calls["users.info"]
    found = await channel.diagnose()
    assert all(ok for ok, _ in found)
    assert any("users:read" in line and "name and language" in line for _, line in found)


async def test_an_untrusted_certificate_is_named(make):
    async with untrusted_server() as url:
        found = await make(api_url=f"{url}/api/").diagnose()
    assert found and all(not ok and "certificate is not trusted" in line for ok, line in found)


async def test_a_refused_slash_command_logs_slacks_code(slack, channel, caplog):
    slack.fail("conversations.open", "user_disabled")
    assert not await slack.command("U0JANE", "help")
    assert "user_disabled" in caplog.text


async def test_posts_and_edits_within_their_own_paces_are_taken(slack, channel):
    slack.limits = RateLimits(clock=lambda: 0)
    (posts,), (edits,) = channel.paces(channel.staff), channel.edit_paces(channel.staff)
    assert posts.key != edits.key
    for _ in range(posts.burst):
        ref = await channel.send(channel.staff, Text("hi"), key="k", again=False)
    for _ in range(edits.burst):
        await channel.edit(channel.staff, ref, Card(title="Done"))
    with pytest.raises(SendLater, match="ratelimited"):
        for _ in range(50):
            await channel.edit(channel.staff, ref, Card(title="Done"))
    await channel.send(Place("slack", slack.general), Text("hi"), key="k", again=False)
