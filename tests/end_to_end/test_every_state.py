"""Commands and emergencies, in every state that a person can be in, on every transport."""

import asyncio

from tests.end_to_end.sites import office

scenario = office().scenario


async def in_a_question(site, person):
    await person.asks("colour", "Which colour?")
    return "waiting for your answer"


async def in_a_model_call(site, person):
    await site.slow_call(person.says)
    return "working on it"


async def waiting_for_staff(site, person):
    await person.asks(f"use in_room {site.platform.room().id} a parcel", "staff are checking")
    return "waiting for our staff"


async def locked_out(site, person):
    await person.asks("guess", "too many attempts")
    return "too many attempts"


async def in_each(site, check, *states):
    async def enter(state):
        person = site.platform.person()
        await check(person, await state(site, person))

    await asyncio.gather(*map(enter, (in_a_question, in_a_model_call, waiting_for_staff, *states)))


@scenario()
async def test_help_and_emergencies_are_answered_and_change_nothing(site):
    async def check(person, status):
        names = ("start", "cancel", "status", "help", "human", "forget")
        await person.commands("help", *(site.platform.prefix + name for name in names))
        await person.asks("I CANT... breathe!", "Call your local emergency number")
        await site.platform.staff.sees("Possible emergency", f"user {person.user}", "breathe!")
        await person.commands("status", status)
        assert not person.count("You said") and not person.count("So it is")

    await in_each(site, check, locked_out)


@scenario()
async def test_cancel_ends_the_run(site):
    async def check(person, _):
        await person.commands("cancel", "Cancelled.")
        await person.asks("hello", "You said: hello")

    await in_each(site, check)


@scenario()
async def test_start_greets_with_the_privacy_notice_and_begins_afresh(site):
    async def check(person, _):
        await person.commands("start", "Hello!", f"{site.platform.prefix}forget to erase")
        await person.commands("status", "Nothing is in progress")

    await in_each(site, check)


@scenario()
async def test_forget_ends_the_run(site):
    async def check(person, _):
        await person.commands("forget", "I have erased")
        await person.commands("status", "Nothing is in progress")

    await in_each(site, check)


@scenario(alone=True)  # Its cards would use up the staff chat's rate limit.
async def test_a_person_can_always_be_asked_for(site):
    async def check(person, _):
        await person.commands("human", "asked our staff to join")
        await person.commands("status", "going to our staff")

    await in_each(site, check, locked_out)


@scenario(alone=True)
async def test_no_command_lifts_a_lock(site):
    await locked_out(site, person := site.platform.person())
    await person.commands("cancel", "nothing to cancel")
    await person.commands("forget", "I have erased")
    await person.commands("start", "too many attempts")
    await person.asks("hello", "too many attempts")
    assert not person.count("You said")


@scenario("telegram")
async def test_the_commands_are_in_telegrams_menu(site):
    menu = site.platform.fake.commands
    assert list(menu)[:5] == ["start", "cancel", "status", "help", "human"] and "forget" in menu


@scenario("slack")
async def test_the_slash_command_does_the_same_in_slack(site):
    await in_a_question(site, person := site.platform.person())
    assert await site.platform.fake.command(person.user, "cancel")
    await person.sees("Cancelled.")


@scenario("telegram")
async def test_groups_are_ignored_unless_the_bot_opts_in(site):
    person, room = site.platform.person(), site.platform.room()
    await site.platform.mention(person.user, "hello", room)
    await person.asks("hello", "You said")
    await person.asks("hello again", "You said")
    assert room.texts == []


@scenario("telegram", alone=True)
async def test_an_emergency_overtakes_the_cards_that_wait_for_a_rate_limit(site):
    *others, last = (site.platform.person() for _ in range(20))
    await asyncio.gather(*(other.commands("human", "asked our staff") for other in others))
    await last.commands("human", "asked our staff")
    await last.says("chest pain")
    assert "Possible emergency" in (await site.platform.staff.sees(f"user {last.user}")).text
