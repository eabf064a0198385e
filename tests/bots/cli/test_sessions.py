import csv
import io
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.bots.cli.office import NAME, command, desk, first, gated, left_waiting, read, served


@pytest.mark.parametrize(
    "line", ["sessions list", "sessions erase abcdef --yes", "approvals list", "audit", "backup"]
)
async def test_no_command_creates_a_database(line):
    result = await command(*line.split())
    assert result.code == 1 and "There is no database" in result.err
    assert not list(Path().iterdir())


async def test_sessions_are_listed_filtered_paged_and_exported_together():
    async with desk() as chat:
        await chat.say("Earlier")
        await chat.advance(1)
        await chat.say("/start")
        await chat.advance(1)
        await chat.say(NAME)
    new, old = [session["id"] for session in await read("sessions", "list")]
    assert [s["id"] for s in await read("sessions", "list", "--status", "cancelled")] == [old]
    page = await command("sessions", "list", "--limit", "1")
    assert new in page.out and old not in page.out and "--offset 1" in page.err
    assert "2 ids begin" in (await command("sessions", "show", new[:8])).err
    assert (await command("sessions", "export", new, "-o", "out.json")).code == 0
    earlier, later = json.loads(Path("out.json").read_text())
    assert "Earlier" in str(earlier) and later["state"] == {"words": NAME}
    assert Path("out.json").stat().st_mode & 0o777 == 0o600
    assert "exists" in (await command("sessions", "export", new, "-o", "out.json")).err


async def test_what_a_person_wrote_cannot_drive_the_terminal_or_forge_a_row():
    await left_waiting("[red]a[/red] \x1b]0;b\x07 \x9b2J\rc\nforged")
    id = await first("sessions")
    for line in (["sessions", "show", id], ["approvals", "list"], ["sessions", "export", id]):
        out = (await command(*line)).out
        assert "[red]a[/red]" in out and "\nforged" not in out
        assert not set(out) & set("\x1b\x07\x9b\r")


async def test_cancelling_voids_the_request_and_tells_the_person_once():
    async with desk() as chat:
        await chat.say(NAME)
        id = await first("sessions")
        assert (await served(chat, "sessions", "cancel", id[:8])).out == f"Cancelled {id}.\n"
        assert "Our staff ended" in chat.messages[-1] and not chat.cards[0].buttons
        again = await served(chat, "sessions", "cancel", id)
        assert again.code == 1 and "nothing in progress" in again.err


async def test_with_no_server_cancelling_uses_the_admins_texts():
    Path("bots.toml").write_text('[texts]\ncancelled_by_staff = "Fin."\nlab_offer = "More?"')
    chat = await left_waiting()
    assert not (await read("sessions", "cancel", await first("sessions")))["by_server"]
    async with chat:
        assert await chat.advance() == ["Fin."]


async def test_erasing_asks_first():
    await left_waiting()
    id = await first("sessions")
    for answer in ("n\n", ""):
        assert (await command("sessions", "erase", id, input=answer)).code == 1
    assert await first("sessions") == id
    assert (await command("sessions", "erase", id, input="y\n")).code == 0
    assert await read("sessions", "list") == []


async def test_the_audit_is_a_table_json_or_csv_with_no_formulas():
    references = {"=1+1": "'=1+1", "\t@SUM(A1)": "'@SUM(A1)", "a;-2": "a;'-2", "R-17": "R-17"}
    async with desk(gated(reference=lambda ctx: list(references)[int(ctx.message)])) as chat:
        for index in range(len(references)):
            await chat.say(str(index))
            await chat.press("Approve", by="nurse")
            await chat.advance(1)
    rows = list(csv.DictReader(io.StringIO((await command("audit", "--csv")).out)))
    assert [row["reference"] for row in rows] == list(references.values())
    assert (await read("audit"))[0] == rows[0] | {"reference": "=1+1"}
    assert (await command("audit")).out.count("test:nurse") == 4
    assert await read("audit", "--since", "2999-01-01") == []


async def test_a_backup_made_while_serving_restores_with_its_open_request():
    async with desk() as chat:
        await chat.say(NAME)
        copy = Path((await read("backup"))["file"])
        assert "exists" in (await command("backup", str(copy))).err
        assert "Cannot write" in (await command("backup", "nowhere/copy.db")).err
        await chat.say("/forget")
    assert copy.stat().st_mode & 0o777 == 0o600
    with closing(sqlite3.connect(copy)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    shutil.copy(copy, "bots.db")
    async with chat:
        assert await chat.press("Approve", card=chat.cards[0]) == [f"Released {NAME}"]


async def test_postgresql_is_backed_up_with_its_own_tool():
    result = await command("backup", "--database", "postgresql://me:hunter2@127.0.0.1/bots")
    assert result.code == 1 and "pg_dump" in result.err and "hunter2" not in result.err
