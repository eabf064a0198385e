"""Scenarios that share a server and are played at the same time.

A server takes seconds to start, and paces its sends as the platforms demand, so most of a scenario
is waiting. The `played` fixture therefore plays every selected scenario at once, each with people
of its own, and a test only reports how its scenario ended.
"""

import asyncio
from collections import defaultdict

import pytest


class Stage:
    """A server and its fakes, which `build(variant, folder)` opens once for each variant."""

    def __init__(self, build, *variants):
        self.build, self.variants = build, variants

    def scenario(self, *only, alone=False):
        """Make a test of `async def test_x(site)`, for the variants that start with one of `only`.

        With `alone` it has the server to itself, after the others, to kill it or spoil its calls.
        """

        def decorate(play):
            def test(played, variant):
                if failure := played[play, variant]:
                    raise failure

            test.scenario = self, play, alone
            variants = [one for one in self.variants if one.startswith(only or "")]
            for mark in (
                pytest.mark.parametrize("variant", variants),
                pytest.mark.xdist_group("end_to_end"),
                pytest.mark.timeout(600),  # The first one waits for them all.
            ):
                test = mark(test)
            return test

        return decorate


async def play_all(items, new_folder):
    """What each scenario raised, or None, by (scenario, variant)."""
    bills, outcomes = defaultdict(list), {}
    for item in items:
        if scenario := getattr(getattr(item, "function", None), "scenario", None):
            stage, play, alone = scenario
            bills[stage, item.callspec.params["variant"]].append((play, alone))

    async def attempt(play, variant, site):
        try:
            await play(site)
            site.check()
            outcomes[play, variant] = None
        except Exception as error:
            error.add_note(f"The server's output is in {site.server.cwd}")
            outcomes[play, variant] = error

    async def perform(stage, variant, bill):
        try:
            async with stage.build(variant, new_folder(variant)) as site:
                await asyncio.gather(*(attempt(p, variant, site) for p, alone in bill if not alone))
                for play in (play for play, alone in bill if alone):
                    await attempt(play, variant, site)
        except Exception as error:
            for play, _ in bill:
                outcomes.setdefault((play, variant), error)

    await asyncio.gather(*(perform(*key, bill) for key, bill in bills.items()))
    return outcomes
