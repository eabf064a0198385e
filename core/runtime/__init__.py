"""Turns inputs into runs, and runs into messages, durably."""
