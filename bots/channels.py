"""The chat platforms that the settings turn on."""

from typing import TYPE_CHECKING

from pydantic import SecretStr

from bots.settings import Settings, SlackSettings, TelegramSettings, read_settings
from core.errors import ConfigError

if TYPE_CHECKING:
    from adapters.slack import SlackChannel
    from adapters.telegram import TelegramChannel


def slack(settings: Settings) -> "SlackChannel | None":
    given = read_settings(SlackSettings, "slack")
    if not given.bot_token:
        if given.app_token or given.signing_secret or given.approval_channel:
            raise ConfigError("Slack is half set up. Set SLACK_BOT_TOKEN too, or unset the rest.")
        return None
    from adapters.slack import SlackChannel

    return SlackChannel(
        bot_token=given.bot_token.get_secret_value(),
        api_url=given.api_url,
        app_token=_plain(given.app_token),
        signing_secret=_plain(given.signing_secret),
        approval_channel=given.approval_channel,
        approvers=given.approvers,
    )


def telegram(settings: Settings) -> "TelegramChannel | None":
    given = read_settings(TelegramSettings, "telegram")
    if not given.bot_token:
        if given.webhook_secret or given.staff_chat:
            raise ConfigError(
                "Telegram is half set up. Set TELEGRAM_BOT_TOKEN too, or unset the rest."
            )
        return None
    from adapters.telegram import TelegramChannel

    return TelegramChannel(
        token=given.bot_token.get_secret_value(),
        api_url=given.api_url,
        staff_chat=given.staff_chat,
        approvers=given.approvers,
        groups=settings.groups,
        webhook_secret=_plain(given.webhook_secret),
        public_url=settings.public_url,
    )


def _plain(secret: SecretStr | None) -> str | None:
    return secret.get_secret_value() if secret else None
