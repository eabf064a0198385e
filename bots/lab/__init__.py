"""The lab intake bot: a patient checks in, staff approve, and the bot says how to prepare."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bots import Bot

__all__ = ["bot"]


def bot() -> "Bot":
    """The bot, as the `[lab]` settings describe it."""
    from bots.lab.flow import build
    from bots.lab.settings import read_lab_settings

    return build(read_lab_settings())
