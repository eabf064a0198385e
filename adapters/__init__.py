"""Channels, models and stores. Internal: import from `bots`."""
