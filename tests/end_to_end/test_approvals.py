"""What staff do, on every transport. Most cards go to a room of their own, for its rate limit."""

import asyncio
import re

from tests.end_to_end.sites import ONE_OF_EACH, office

scenario = office().scenario


async def request(site, tool="in_room", what=None):
    """A new person asks for a tool. Returns them, the card and the tool's argument."""
    person, room = site.platform.person(), site.platform.room()
    what = what or f"parcel {person.user}"
    await person.asks(f"use {tool} {room.id} {what}", "staff are checking")
    return person, await room.sees(button="Approve"), what


@scenario()
async def test_only_an_approver_decides_and_the_card_says_who_and_when(site):
    platform, person = site.platform, site.platform.person()
    await person.asks("use send - the first parcel", "staff are checking")
    card = await platform.staff.sees("Allow send?", "the first parcel")
    assert list(card.buttons)[:3] == ["Approve", "Deny", "Deny with reason"]
    assert "not allowed" in await platform.porter.is_told_on_pressing(card, "Approve")
    assert "your own" in await person.is_told_on_pressing(card, "Approve")
    assert not site.ran("the first parcel")

    await platform.doctor.presses(card, "Approve")
    await person.sees("Result: sent the first parcel")
    await platform.closed(card, "Approved")
    assert re.search(r"Approved by @?doctor, \d{4}-\d\d-\d\d \d\d:\d\d", card.text)
    assert site.ran("the first parcel") == 1
    assert not platform.staff.count("not allowed")


@scenario()
async def test_a_denial_runs_nothing_and_a_later_approval_is_too_late(site):
    person, card, what = await request(site)
    stale = site.platform.as_it_is(card)
    await site.platform.nurse.presses(card, "Deny")
    assert "Denied by nurse" in await site.platform.doctor.is_told_on_pressing(stale, "Approve")
    await person.sees("did not approve")
    await site.platform.closed(card, "Denied by nurse")
    assert not site.ran(what)


@scenario()
async def test_two_approvals_at_once_run_the_tool_once(site):
    person, card, what = await request(site)
    stale, staff = site.platform.as_it_is(card), (site.platform.nurse, site.platform.doctor)
    await asyncio.gather(*(member.presses(stale, "Approve") for member in staff))
    await person.sees("Result: sent")
    await person.commands("status", "Nothing is in progress")
    assert site.ran(what) == 1


@scenario()
async def test_a_reason_reaches_the_model_and_the_card(site):
    person, card, what = await request(site)
    await site.platform.nurse.denies(card, "Bring your passport")
    await person.sees("Result:", "Reason: Bring your passport")
    await site.platform.closed(card, "Denied by nurse")
    assert "Bring your passport" in card.text and not site.ran(what)


@scenario()
async def test_a_tool_can_have_approvers_of_its_own(site):
    person, card, _ = await request(site, "by_chief")
    assert "not allowed" in await site.platform.nurse.is_told_on_pressing(card, "Approve")
    await site.platform.chief.presses(card, "Approve")
    await person.sees("Result: sent")


@scenario()
async def test_a_quorum_takes_different_people(site):
    person, card, what = await request(site, "by_two")
    for _ in range(2):
        assert "Someone else" in await site.platform.nurse.is_told_on_pressing(card, "Approve")
    await site.platform.shows(card, "1 of 2 approvals: nurse")
    assert not site.ran(what)
    await site.platform.doctor.presses(card, "Approve")
    await person.sees("Result: sent")
    await site.platform.closed(card, "Approved by nurse, doctor")


@scenario()
async def test_one_denial_closes_a_quorum(site):
    person, card, what = await request(site, "by_two")
    await site.platform.nurse.is_told_on_pressing(card, "Approve")
    await site.platform.doctor.presses(card, "Deny")
    await person.sees("did not approve")
    await site.platform.closed(card, "Denied by doctor")
    assert not site.ran(what)


@scenario()
async def test_a_user_confirms_with_buttons_that_are_theirs_alone(site):
    person = site.platform.person()
    card = await person.asks("use by_user - my own parcel", "Allow by_user?")
    assert "not allowed" in await site.platform.nurse.is_told_on_pressing(card, "Approve")
    await person.presses(card, "Approve")
    await person.sees("Result: sent my own parcel")
    await site.platform.closed(card, "You chose: Approve")


@scenario()
async def test_text_sent_meanwhile_is_flagged_and_read_after_the_result(site):
    person, card, what = await request(site)
    await person.asks("and a second parcel", "I have your message")
    await site.platform.shows(card, "has written again")
    await site.platform.nurse.presses(card, "Approve")
    await person.sees(f"Result: sent {what} Then: and a second parcel")


@scenario()
async def test_a_cancelled_request_cannot_be_approved(site):
    person, card, what = await request(site)
    stale = site.platform.as_it_is(card)
    await person.presses(await person.asks("never mind", "I have your message"), "Cancel")
    await site.platform.closed(card, "Cancelled")
    assert "Cancelled" in await site.platform.nurse.is_told_on_pressing(stale, "Approve")
    assert not site.ran(what)


@scenario()
async def test_forget_blanks_the_card(site):
    person, card, what = await request(site)
    await person.commands("forget", "I have erased")
    await site.platform.closed(card, "This was erased.")
    assert what not in card.text


@scenario()
async def test_a_card_shows_that_its_tool_failed(site):
    _, card, _ = await request(site, what="a bomb")
    await site.platform.nurse.presses(card, "Approve")
    await site.platform.closed(card, "Failed: the tool raised an error")


@scenario()
async def test_a_huge_card_fits_says_so_and_links_nothing(site):
    _, card, _ = await request(site, what="everything")
    assert "Shortened to fit." in card.text and "<!channel>" in card.text
    assert site.platform.live_parts(card) == []
    await site.platform.nurse.presses(card, "Deny")
    await site.platform.closed(card, "Denied by nurse")


@scenario()
async def test_a_card_that_cannot_be_posted_is_not_waited_for(site):
    person, room = site.platform.person(), site.platform.room()
    site.platform.remove_bot(room)
    await person.asks(f"use in_room {room.id} a lost parcel", "something went wrong")
    await site.platform.staff.sees(f"user {person.user}", button="Mark as seen")
    assert "A card could not be posted" in site.server.output
    assert not site.ran("a lost parcel")


@scenario()
async def test_a_handoff_relays_both_ways_until_it_is_handed_back(site):
    platform, person = site.platform, site.platform.person()
    await person.asks("colour", "Which colour?")
    await person.commands("human", "asked our staff to join")
    card = await platform.staff.sees("wants to talk", f"user {person.user}")
    await person.says("hello <!channel> @someone")
    relayed = await platform.staff.sees("They wrote: hello <!channel> @someone")
    assert platform.is_under(relayed, card) and platform.live_parts(relayed) == []
    # A reply counts once its message's id is stored, which it is before the next one is sent.
    await person.says("are you there?")
    await platform.staff.sees("They wrote: are you there?")
    await platform.nurse.replies(relayed, "How can *I* help?")
    await person.sees("Staff: How can *I* help?")

    await platform.nurse.presses(card, "Hand back to the bot")
    await person.sees("back with the automated assistant")
    await person.sees("Which colour?")
    await person.asks("green", "So it is green.")
    assert person.count("So it is") == 1
    await platform.closed(card, "Handed back by nurse")


@scenario(*ONE_OF_EACH, alone=True)
async def test_a_handoff_stays_in_its_thread_when_the_staff_chat_changes(site):
    platform, server, person = site.platform, site.server, site.platform.person()
    await person.commands("human", "asked our staff to join")
    card = await platform.staff.sees("wants to talk", f"user {person.user}")
    await server.stop()
    [setting] = [name for name, value in server.env.items() if value == str(platform.staff.id)]
    server.env[setting] = str((new := platform.room()).id)
    await server.start()
    await platform.nurse.replies(card, "Still with you.")
    await person.sees("Staff: Still with you.")
    await person.says("glad of that")
    assert platform.is_under(await platform.staff.sees("They wrote: glad of that"), card)
    await platform.person().commands("human", "asked our staff to join")
    await new.sees("wants to talk")


@scenario()
async def test_a_card_for_a_chats_name_fails_since_it_could_not_be_pressed(site):
    await site.platform.person().asks("use in_room @north a parcel", "something went wrong")
    assert re.search(r"could not be posted \(not_a_\w+_id\)", site.server.output)


@scenario("telegram")
async def test_a_card_for_a_group_that_has_moved_fails_with_the_new_id(site):
    room = site.platform.room()
    site.platform.fake.migrated[room.id] = -1009
    await site.platform.person().asks(f"use in_room {room.id} a parcel", "something went wrong")
    assert "could not be posted (group_moved_to_-1009)" in site.server.output
