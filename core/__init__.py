"""The engine and the runtime. Internal: import from `bots`."""
