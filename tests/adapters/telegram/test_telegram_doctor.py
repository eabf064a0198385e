"""What `bots doctor` says of Telegram."""

from tests.bots.cli.office import command
from tests.served import telegram_env


async def test_the_doctor_gives_a_supergroups_new_id_and_that_id_passes(telegram, monkeypatch):
    for name, value in telegram_env(telegram).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("TELEGRAM_STAFF_CHAT", "-100")
    telegram.migrated[-100] = -1009
    moved = await command("doctor")
    assert moved.code == 1 and "TELEGRAM_STAFF_CHAT=-1009" in moved.out
    monkeypatch.setenv("TELEGRAM_STAFF_CHAT", "-1009")
    assert (await command("doctor")).code == 0
