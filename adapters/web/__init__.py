"""The web page: a channel for trying the bot, and the admin's view of all the others."""

from adapters.web.access import Access
from adapters.web.channel import WebChannel
from adapters.web.page import page_routes

__all__ = ["Access", "WebChannel", "page_routes"]
