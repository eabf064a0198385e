"""Small bots, one idea each. Try one by its name: `bots chat branch`."""
