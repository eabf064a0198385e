"""A turn: running the workflow until it completes, fails or has to wait."""

import itertools
import logging
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from core.attachments import files_of_run
from core.cleaning import valid_text
from core.conversation import people, runs, triggers
from core.conversation.conversation import Conversation, Timer
from core.conversation.crashes import CrashGuard
from core.conversation.host import Host, Muted
from core.conversation.kinds import consent
from core.conversation.kinds.alert import alert
from core.conversation.run_files import RunFiles
from core.errors import ModelBlocked, ModelError, ModelUnpaid, for_log
from core.events import Event, EventData
from core.model import FINISH_TASK
from core.nodes.base import Node
from core.nodes.transfer import TRANSFER
from core.nodes.upgrades import obstacle
from core.nodes.visit import Visit
from core.run import Run, Waiting
from core.session import Pending, Progress
from core.values import escape
from core.waiting import all_waits

log = logging.getLogger("bots.runtime")

SLOW_SECONDS = 20
HUNG_SECONDS = 60
"""How long a tool that outlasts its cancelled run may hold up the next one."""

_order = itertools.count()


def ready(conversation: Conversation) -> bool:
    """Whether there is work that nothing is holding back."""
    if conversation.session.handler_has_work or _person_may_go_on(conversation):
        return True
    return bool(conversation.record.triggers and triggers.for_a_handler(conversation))


def _person_may_go_on(conversation: Conversation) -> bool:
    if not conversation.session.person_has_work or consent.is_missing(conversation):
        return False
    return not any(kind.blocks_run for kind, _ in conversation.open_requests())


def _next_run(conversation: Conversation) -> Progress:
    """Unfinished runs come first, since one may be about to wait for a trigger that has come."""
    session = conversation.session
    if _person_may_go_on(conversation):
        return session.progress or runs.begin(conversation, session.take_message())
    if progress := next((progress for progress in session.handlers if progress.ready), None):
        return progress
    trigger = triggers.for_a_handler(conversation)
    assert trigger
    conversation.record.drop_trigger(trigger)
    return runs.begin(conversation, trigger)


def start(conversation: Conversation, *, crashed: bool) -> bool:
    """Start a turn if there is work and none is going on. Says whether it did."""
    if conversation.worker.working or not ready(conversation):
        return False
    journal, session = conversation.journal, conversation.session
    arrival = session.owed_since or session.updated, next(_order)
    progress = _next_run(conversation)
    root = conversation.services.root_of(progress)
    assert root
    guard = CrashGuard(journal)
    run = Run(
        setup=conversation.services.setup,
        host=Host(conversation, progress, guard),
        conversation=journal.id,
        session=session,
        progress=progress,
        number=progress.number,
        events=journal.events,
        signal=journal.signal,
        arrival=arrival,
    )
    conversation.worker.start(run, _turn(conversation, root, run, guard, crashed))
    return True


def outdated(conversation: Conversation) -> list[tuple[Progress, str]]:
    """The runs that cannot go on because the bot has changed, each with the reason."""
    services, events = conversation.services, conversation.journal.events
    paused = conversation.session.unfinished if services.root else ()
    return [(run, why) for run in paused if (why := obstacle(services.root_of(run), run, events))]


def restart_outdated(conversation: Conversation) -> None:
    for progress, why in outdated(conversation):
        log.info("Session %s starts a run again. %s", conversation.journal.session_id, why)
        runs.end(conversation, progress, "cancelled")
        if progress.trigger:
            conversation.record.keep_trigger(progress.trigger)
        else:
            conversation.outbox.notify("upgraded")
            first = Pending(text=progress.message, attachments=progress.attachments)
            runs.begin(conversation, replace(first, heard=progress.began_by_voice))


async def suspend(conversation: Conversation, grace: float) -> None:
    """Halt for a shutdown, after which the run carries on as if nothing had happened."""
    session = conversation.session
    had_work = session.has_work
    conversation.worker.halt()
    conversation.journal.end_saves()  # the only commit that is left waits for the run
    await conversation.worker.wait(grace)
    if had_work:
        session.resume_runs()
    if ready(conversation):
        session.move_on()
        session.suspend()
    conversation.journal.change()


def timers(conversation: Conversation) -> Iterator[Timer]:
    session, worker = conversation.session, conversation.worker
    if worker.working and session.owed_since is not None:
        yield session.owed_since + SLOW_SECONDS, partial(conversation.outbox.notify, "slow")
    if worker.working and worker.run and worker.run.over and ready(conversation):
        yield worker.halted_at + HUNG_SECONDS, partial(_leave_behind, conversation)
    for run in session.unfinished:
        if run.wake_at is not None:
            yield run.wake_at, partial(_wake, conversation, run)
        elif session.has_work:
            continue
        elif run.question and people.is_muted(conversation, run):
            yield session.updated, partial(runs.end, conversation, run, "cancelled")
        elif all_waits(conversation.record, run) <= {"answer"}:
            # Every other wait has an end of its own.
            since = (run.question and run.idle_since) or session.updated
            expiry = since + conversation.policy.session_timeout
            yield expiry, partial(_expire, conversation, run)


async def _turn(
    conversation: Conversation, root: Node, run: Run, guard: CrashGuard, crashed: bool
) -> None:
    began, failure = time.perf_counter(), None
    files_of_run.set(RunFiles(conversation.journal))
    try:
        if crashed:
            await guard.found_unfinished()
            await guard.before_executing()
        while not await _enter(conversation, root, run):
            pass
    except Exception as error:
        if isinstance(error, Muted):
            runs.end(conversation, run.progress, "cancelled")
        elif not run.over:
            failure = error
            _fail(conversation, run, error)
    finally:
        guard.release()
    conversation.worker.finished(run)
    for monitor in conversation.services.monitors:
        monitor.turn(conversation.journal.id, time.perf_counter() - began, failure)


async def _enter(conversation: Conversation, root: Node, run: Run) -> bool:
    """Run the root until it completes or waits. False if something happened meanwhile."""
    progress, seen = run.progress, run.signal.count
    visit = Visit(
        run=run,
        name=root.name,
        path=f"{root.name}@1",
        frame=progress.frame,
        input=progress.trigger.data if progress.trigger else progress.message,
    )
    try:
        result = await root.enter(visit)
        run.proceed()
    except Waiting:
        if run.halted:
            return True
        if run.signal.count != seen:
            return False
        run.session.pause_run(progress)
        run.session.move_on()
        return True
    visit.emit(kind="completed", output=result.output)
    runs.end(conversation, progress, "completed")
    owed = run.session.owed_since is not None and not progress.unprompted
    if owed and not (run.session.pending or run.session.progress):
        conversation.outbox.notify("done")
    return True


def _fail(conversation: Conversation, run: Run, error: Exception) -> None:
    journal, session = conversation.journal, conversation.session
    log.error("Session %s failed with %s", journal.session_id, for_log(error))
    data = EventData(type=type(error).__name__, text=valid_text(str(error)))
    blamed = next((event for known, event in run.blamed if known is error), None)
    event = blamed or Event(kind="error", run=run.number, time=journal.now())
    journal.append(session, replace(event, data=data))
    runs.end(conversation, run.progress, "failed")
    done = _tools_done(run) if isinstance(error, ModelError) else []
    if isinstance(error, ModelBlocked):
        session.clear_history()  # or the same words would block every later turn
        journal.trim()
    handler = run.progress.trigger and run.progress.unprompted
    if handler or people.is_muted(conversation, run.progress):
        pass  # the person asked for nothing, so only staff are told
    elif done:
        conversation.outbox.notify("failed_after_tools", done=escape(", ".join(done)))
    else:
        conversation.outbox.notify("blocked" if isinstance(error, ModelBlocked) else "failed")
    # Staff get one card about an unpaid account, and not one for each person whom it fails.
    if done or not isinstance(error, ModelUnpaid):
        alert(conversation, conversation.text("card_failure", error=data["type"]))


def _tools_done(run: Run) -> list[str]:
    """The tools that this run has finished, with their names as words."""
    names = [
        event.data["tool"]
        for event in run.events
        if event.run == run.number and event.kind == "tool" and "output" in event.data["response"]
        if not event.data.get("failed")
    ]
    return [
        name.replace("_", " ")
        for name in dict.fromkeys(names)
        if name not in (FINISH_TASK, TRANSFER)
    ]


def _leave_behind(conversation: Conversation) -> None:
    """Go on in a new session, whose state the hung tool cannot change when it returns."""
    run = conversation.worker.run
    alert(conversation, conversation.text("card_hung"))
    if run and run.session is conversation.session:
        conversation.journal.replace_session(keep_messages=True)
    conversation.worker.leave_behind()


def _wake(conversation: Conversation, progress: Progress) -> None:
    progress.wake()
    conversation.journal.resume_run()


def _expire(conversation: Conversation, progress: Progress) -> None:
    runs.end(conversation, progress, "expired")
    if not progress.unprompted:
        conversation.outbox.notify("session_expired")
