"""Too many failed attempts lock a person out, in every conversation of theirs, for a while."""

import math
from collections.abc import Iterator
from dataclasses import replace

from core.conversation import people, requests, runs
from core.conversation.conversation import Conversation, Timer
from core.conversation.kind import Ending, RequestKind
from core.conversation.kinds.alert import alert
from core.conversation.shared import View
from core.digest import digest
from core.person import STRIKE_SECONDS, Target, person_id
from core.request import Request
from core.values import words

MAX_HEARD_MISSES = 3
TARGET_STRIKES_KEPT = 100
TARGET_ALERT_SECONDS = 3600


class Lock(RequestKind):
    """The card is in the conversation that had the last strike."""

    name = "lock"
    buttons = ("unlock",)
    ends_with = Ending.NEVER
    for_approvers = audited = True
    needs_card = False

    def decided(self, conversation: Conversation, request: Request) -> None:
        people.change(conversation, locked_until=0.0)
        conversation.outbox.notify("unlocked")


def strike(conversation: Conversation, limit: int, lock_for: float, target: str = "") -> None:
    """Count a failed attempt, and at the limit end the run and lock the person out."""
    journal, now = conversation.journal, conversation.now()
    strikes = [at for at in journal.person.value.strikes if now - at < STRIKE_SECONDS] + [now]
    besieged = bool(target) and _strike_target(conversation, target, limit)
    if not locked_until(conversation):  # which another of their conversations may have seen to
        if len(strikes) < limit and not besieged:
            people.change(conversation, strikes=strikes)
            return
        people.change(conversation, strikes=[], locked_until=now + lock_for)
        if len(strikes) < limit:  # The target's one alert stands for all who are locked over it.
            conversation.record.note_cardless_lock(now + lock_for)
            journal.change()
        else:
            request = Request(
                kind="lock",
                title=conversation.text("card_locked", count=len(strikes)),
                fields=requests.sender_fields(conversation),
                expires=now + lock_for,
            )
            requests.open(conversation, request)
    if tell_if_locked(conversation):
        runs.abandon(conversation, "cancelled")


def excuse(conversation: Conversation, limit: int, target: str) -> None:
    """Count a failed attempt that may have been misheard. It locks nobody out.

    So that speaking is no way to go on guessing, the target counts it all the same, and after a
    few the person has to type for a day.
    """
    person, now = conversation.journal.person.value, conversation.now()
    misses = [at for at in person.heard_misses if now - at < STRIKE_SECONDS] + [now]
    besieged = bool(target) and _strike_target(conversation, target, limit)
    if besieged or len(misses) >= min(limit, MAX_HEARD_MISSES):
        people.change(conversation, heard_misses=[], must_type_until=now + STRIKE_SECONDS)
    else:
        people.change(conversation, heard_misses=misses)


def target_row(conversation: Conversation, target: str) -> View[Target]:
    """Only a digest of the target is kept. Its case, accents and order of words do not matter."""
    return conversation.journal.shared.view(Target, digest(*sorted(words(target)) or [target]))


def locked_until(conversation: Conversation) -> float:
    """When the lock ends, or 0 if there is none. Release 1.0.0's were in their cards alone."""
    cards = [request.expires or 0 for request in conversation.record.open_requests("lock")]
    until = max([conversation.journal.person.value.locked_until, *cards])
    return until if until > conversation.now() else 0


def tell_if_locked(conversation: Conversation) -> bool:
    if until := locked_until(conversation):
        conversation.outbox.notify("locked", minutes=math.ceil((until - conversation.now()) / 60))
    return bool(until)


def timers(conversation: Conversation) -> Iterator[Timer]:
    def end() -> None:
        conversation.record.note_cardless_lock(None)
        conversation.journal.change()

    if until := conversation.record.cardless_lock:
        yield until, end


def _strike_target(conversation: Conversation, target: str, limit: int) -> bool:
    """Says whether several people together have reached the limit on it."""
    row, now = target_row(conversation, target), conversation.now()
    recent = [one for one in row.value.strikes if now - one[0] < STRIKE_SECONDS]
    who = digest(person_id(conversation.record.address), size=4)
    counted = replace(row.value, strikes=[*recent, (now, who)][-max(limit, TARGET_STRIKES_KEPT) :])
    accounts = len({who for _, who in counted.strikes})
    besieged = accounts > 1 and len(counted.strikes) >= limit
    if besieged and abs(now - counted.alerted) >= TARGET_ALERT_SECONDS:
        counted = replace(counted, alerted=now)
        alert(conversation, conversation.text("card_target", count=accounts), target)
    conversation.journal.shared.change(row, lambda _: counted)
    return besieged
