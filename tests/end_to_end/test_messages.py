"""What people send, what comes back, and what goes wrong on the way, on every transport."""

import asyncio
import re

import aiohttp

from tests.end_to_end.platforms import Slack, eventually
from tests.end_to_end.sites import office

scenario = office("""
groups = true
stream = true
max_message_chars = 200
max_messages_per_minute = 6

[texts]
unreadable = "Solo leo texto."
""").scenario


@scenario()
async def test_a_burst_during_a_turn_is_answered_in_order(site):
    person = site.platform.person()
    finish = await site.slow_call(person.says)
    for number in range(4):
        await person.says(f"parcel {number}")
    finish()
    await person.sees("parcel 3")
    answers = [text for text in person.texts if "longer than usual" not in text]
    assert answers[0].endswith("It is done.")
    assert answers[1:] == [f"You said: parcel {number}" for number in range(4)]


@scenario()
async def test_a_message_that_is_delivered_twice_is_answered_once(site):
    person = site.platform.person()
    await site.platform.say_twice(person.user, "hello")
    await person.asks("goodbye", "goodbye")
    assert person.texts == ["You said: hello", "You said: goodbye"]


@scenario()
async def test_an_edit_is_a_correction(site):
    person = site.platform.person()
    message = await person.says("a red parcel")
    await person.sees("red")
    await site.platform.edit(message, "a blue parcel")
    await person.sees("You said: Correction: a blue parcel")


@scenario()
async def test_a_caption_is_read_and_the_rest_gets_a_notice_in_the_admins_words(site):
    person = site.platform.person()
    await site.platform.attach(person.user)
    await person.sees("Solo leo texto.")
    await site.platform.attach(person.user, "my parcel")
    await person.sees("I can't open attachments")
    await person.sees("You said: my parcel")


@scenario()
async def test_a_choice_is_made_with_a_button(site):
    person = site.platform.person()
    card = await person.asks("size", "Which size?")
    await person.presses(card, "large")
    await person.sees("So it is large.")
    await site.platform.closed(card, "You chose: large")


@scenario("telegram")
async def test_only_the_senders_own_contact_proves_a_number(site):
    telegram, number = site.platform.fake, "+12025550142"
    for verdict, answer in [
        ("yours", lambda user: telegram.share_contact(user, number)),
        ("unproven", lambda user: telegram.share_contact(user, number, owner=9)),
        ("unproven", lambda user: telegram.say(user, number)),
    ]:
        person = site.platform.person()
        question = await person.asks("phone", "Which number?")
        assert question.markup["keyboard"][0][0]["request_contact"]
        answer(person.user)
        assert (await person.sees(f"{number} is {verdict}")).markup == {"remove_keyboard": True}
    await person.asks("phone", "Which number?")
    telegram.share_contact(person.user, number, forwarded=True)
    await person.sees("in your own words")


@scenario()
async def test_a_mention_is_answered_once_in_its_thread(site):
    platform = site.platform
    person, other, room = platform.person(), platform.person(), platform.room()
    thread = await platform.mention(person.user, "colour", room)
    question = await room.sees("Which colour?")
    await platform.mention(other.user, "hello", room)
    await room.sees("You said: hello")
    await platform.reply(question, "green", person.user)
    answer = await room.sees("So it is green.")
    assert platform.thread(question) == platform.thread(answer) == thread
    assert len(room.texts) == 3


@scenario("telegram")
async def test_an_answer_streams_as_a_draft_and_ends_as_one_message(site):
    person, telegram = site.platform.person(), site.platform.fake
    finish = await site.slow_call(person.says)
    await eventually(lambda: telegram.drafts[person.id] and telegram.typing[person.id])
    assert telegram.drafts[person.id] == ["Let me think about"]
    finish()
    await person.sees("Let me think about that. It is done.")
    assert person.count("Let me think") == 1


@scenario("slack")
async def test_an_answer_streams_in_a_thread_and_ends_as_one_message(site):
    platform = site.platform
    person, room = platform.person(), platform.room()
    finish = await site.slow_call(lambda text: platform.mention(person.user, text, room))
    assert (await room.sees("Let me think about")).streaming
    finish()
    assert not (await room.sees("Let me think about that. It is done.")).streaming
    await eventually(lambda: room.count("Let me think") == 1, lambda: room.texts)


@scenario()
async def test_a_long_answer_arrives_whole(site):
    person = site.platform.person()
    await person.asks("essay", "p59")
    whole = " ".join(person.texts)
    assert len(person.texts) > 2
    assert re.findall(r"p\d+", whole) == [f"p{number}" for number in range(60)]
    assert whole.count("word") == 60 * 30


@scenario()
async def test_broken_markup_arrives_intact(site):
    text = "see https://a.example/x_y and *this [or"
    await site.platform.person().asks(text, f"You said: {text}")


@scenario()
async def test_a_message_over_the_limit_gets_one_notice(site):
    person = site.platform.person()
    await person.asks("x" * 201, "keep to 200 characters")
    await person.asks("x" * 200, "You said")
    assert len(person.texts) == 2


@scenario()
async def test_a_flood_gets_one_notice_and_holds_nobody_else_up(site):
    flooder, other = site.platform.person(), site.platform.person()
    finish = await site.slow_call(flooder.says)
    await asyncio.gather(*(flooder.says(f"parcel {number}") for number in range(40)))
    await other.asks("hello", "You said: hello")
    await flooder.asks("chest pain", "emergency")
    finish()
    await eventually(lambda: flooder.count("You said") == 5, lambda: flooder.texts)
    assert flooder.count("more than 6 messages in a minute") == 1


@scenario()
async def test_someone_who_cannot_be_reached_is_reported_to_staff(site):
    person = site.platform.person()
    finish = await site.slow_call(person.says)
    site.platform.remove_bot(person)
    finish()
    await site.platform.staff.sees("may not have reached", f"user {person.user}")


@scenario("telegram-webhook", "slack-http")
async def test_a_request_without_the_secret_is_refused(site):
    name = type(site.platform).__name__.lower()
    async with aiohttp.request("POST", f"{site.server.url}/webhooks/{name}", json={}) as response:
        assert response.status == {"telegram": 403, "slack": 401}[name]


@scenario(alone=True)
async def test_a_send_that_is_put_off_is_made_again(site):
    person = site.platform.person()
    site.platform.spoil_next_send(429)
    site.platform.spoil_next_send(500)
    await person.says("hello")
    await person.asks("goodbye", "goodbye")
    assert person.texts == ["You said: hello", "You said: goodbye"]


@scenario(alone=True)
async def test_a_send_that_arrives_unconfirmed_is_repeated_at_most_once(site):
    person = site.platform.person()
    site.platform.spoil_next_send("drop")
    site.platform.spoil_next_send("drop")
    await person.says("hello")
    await person.asks("goodbye", "goodbye")
    if isinstance(site.platform, Slack):  # It lets a bot look for its earlier post.
        assert person.count("hello") == 1
    else:
        assert person.count("hello") == 2
        await site.platform.staff.sees("may not have reached", f"user {person.user}")


@scenario("telegram", alone=True)
async def test_a_typing_sign_that_hangs_and_refused_markup_lose_nothing(site):
    site.platform.fake.fail("hang", "sendChatAction")
    site.platform.fake.fail("entities")
    answer = await site.platform.person().asks("a **big** parcel", "You said: a big parcel")
    assert answer.entities == []


@scenario("telegram", alone=True)
async def test_updates_are_taken_when_their_ids_start_again_lower(site):
    site.platform.fake.next_update_id = 5
    await site.platform.person().asks("hello", "You said: hello")


@scenario("slack-socket", alone=True)
async def test_a_message_outlives_a_dropped_socket(site):
    await site.platform.fake.drop_sockets()
    await site.platform.person().asks("hello", "You said: hello")


@scenario("telegram-webhook", "slack-http", alone=True)
async def test_a_message_that_is_pushed_at_a_dead_server_is_answered_by_the_next(site):
    await site.server.kill()
    await (person := site.platform.person()).says("hello")
    await site.server.start()
    await person.sees("You said: hello")
