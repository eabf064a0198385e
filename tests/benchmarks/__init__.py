"""Measurements beside the peers: `python -m tests.benchmarks`. See docs/benchmarks.md."""
