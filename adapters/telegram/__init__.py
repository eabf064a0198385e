"""The Telegram channel."""

from adapters.telegram.channel import TelegramChannel

__all__ = ["TelegramChannel"]
