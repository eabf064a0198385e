"""Consent, timeouts and crashes, on both platforms."""

import asyncio

from tests.end_to_end.sites import ONE_OF_EACH, office
from tests.served import run_bots

SETTINGS = """
consent = true
approval_timeout = 10
handoff_timeout = 1
session_timeout = 1
"""
scenario = office(SETTINGS, ONE_OF_EACH).scenario


async def consenting(site):
    person = site.platform.person()
    await person.presses(await person.commands("start", "May we store"), "I agree")
    await person.sees("Thank you.")
    return person


@scenario()
async def test_a_message_waits_for_consent(site):
    person = site.platform.person()
    card = await person.asks("hello", "May we store")
    await person.commands("status", "press one of the buttons")
    assert person.count("sent to an AI model") == 1 and not person.count("You said")
    await person.presses(card, "I agree")
    await person.sees("You said: hello")
    await site.platform.closed(card, "You chose: I agree")


@scenario("telegram-polling")
async def test_consent_is_recorded(site):
    await consenting(site)
    audit = await run_bots("audit", "--csv", cwd=site.server.cwd)
    assert any("consent" in row and "agree" in row for row in audit.out.splitlines())


@scenario()
async def test_without_consent_nothing_reaches_the_model(site):
    person = site.platform.person()
    await person.presses(await person.asks("hello", "May we store"), "No, thanks")
    await person.sees("won't process")
    await person.asks("hello again", "May we store")
    assert not person.count("You said")


@scenario()
async def test_a_half_finished_session_expires(site):
    person = await consenting(site)
    await person.asks("colour", "Which colour?")
    await person.sees("I closed this request")
    await person.asks("green", "You said: green")


@scenario()
async def test_a_node_or_a_tool_hands_off_and_the_person_hears_if_nobody_comes(site):
    async def check(message, reason):
        person = await consenting(site)
        await person.asks(message, "asked our staff to join")
        await person.sees("nobody from our staff could join")
        await site.platform.closed(await site.platform.staff.sees(reason), "Expired")

    await asyncio.gather(
        check("escalate", "A node asked."), check("use fetch_someone - now", "A tool asked.")
    )


@scenario(alone=True)
async def test_a_reminder_then_an_expiry_and_two_answers_across_a_crash(site):
    platform, room = site.platform, site.platform.room()
    asker, thinker, latecomer = await asyncio.gather(*(consenting(site) for _ in range(3)))
    await asker.says(f"use in_room {room.id} a late parcel")
    card = await room.sees(button="Approve")
    stale = platform.as_it_is(card)
    finish = await site.slow_call(thinker.says)
    assert platform.is_under(await room.sees("Reminder"), card)
    await asker.sees("I have reminded them")

    await site.server.kill()
    await latecomer.says("hello")
    finish()
    await site.server.start()

    await thinker.sees("It is done.")
    await latecomer.sees("You said: hello")
    await asker.sees("this request expired")
    assert platform.is_under(await room.sees("expired unanswered"), card)
    await platform.closed(card, "Expired")
    assert "Expired" in await platform.nurse.is_told_on_pressing(stale, "Approve")
    assert not site.ran("a late parcel")
