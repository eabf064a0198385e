"""A model's limit against simulated providers, on a loop whose time jumps to the next timer."""

import asyncio
import random
import selectors

import pytest

from core.deadlines import working_timeout
from core.errors import ModelUnavailable
from core.model import Model, ModelReply, ModelRequest
from core.model_queue import Caller, caller
from core.runtime.model_limit import PATIENCE_SECONDS, ModelLimit

REFUSAL_SECONDS = 0.02


class Jumping(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "everything is waiting, and for no timer"
        self.now += timeout
        return []


def simulate(main):
    random.seed(1)  # Pauses are jittered.
    selector = Jumping()

    class Loop(asyncio.SelectorEventLoop):
        def time(self):
            return selector.now

    with asyncio.Runner(loop_factory=lambda: Loop(selector)) as runner:
        return runner.run(main), selector.now


def now():
    return asyncio.get_running_loop().time()


class Provider(Model):
    def __init__(self, at_once=10**6, a_minute=10**6, after=None, throttled=True, flaky=0):
        self.at_once, self.a_minute, self.flaky = at_once, a_minute, flaky
        self.after, self.throttled = after, throttled
        self.busy = self.peak = 0
        self.served, self.refused = [], []
        self._dice = random.Random(1)
        self._minutes = {}

    async def generate(self, request):
        minute = now() // 60
        used = self._minutes.get(minute, 0)
        if self.busy >= self.at_once or used >= self.a_minute or self._dice.random() < self.flaky:
            self.refused.append(now())
            await asyncio.sleep(REFUSAL_SECONDS)
            raise ModelUnavailable(throttled=self.throttled, after=self.after)
        self._minutes[minute] = used + 1
        self.served.append(int(request.agent))
        self.busy += 1
        self.peak = max(self.peak, self.busy)
        try:
            await asyncio.sleep(1)
        finally:
            self.busy -= 1
        return ModelReply("Hello.")


async def ask(limit, provider, person, calls=1):
    caller.set(Caller((0, person)))
    for _ in range(calls):
        await limit.generate(provider, ModelRequest(agent=str(person), mode="chat", instruction=""))


async def rush(limit, provider, people, calls=1):
    """The errors that people got."""
    asking = (ask(limit, provider, person, calls) for person in range(people))
    return list(filter(None, await asyncio.gather(*asking, return_exceptions=True)))


@pytest.mark.parametrize("refusal", [{}, {"after": 1}, {"throttled": False}])
def test_a_rush_is_answered_in_order_at_the_models_pace(refusal):
    provider = Provider(at_once=20, **refusal)
    errors, seconds = simulate(rush(ModelLimit("m", 100), provider, 2000))
    assert (errors, provider.served) == ([], list(range(2000)))
    assert seconds < 112 and len(provider.refused) < 100


@pytest.mark.parametrize("after", [None, 1, 20])
def test_a_quota_for_each_minute_is_used_and_is_no_outage(after):
    provider = Provider(a_minute=300, after=after)
    errors, seconds = simulate(rush(ModelLimit("m", 100), provider, 2000))
    assert errors == [] and seconds < 7 * 60


def test_stray_refusals_do_not_wear_the_limit_down_to_nothing():
    errors, seconds = simulate(rush(ModelLimit("m", 100), Provider(flaky=0.05), 2000))
    assert errors == [] and seconds < 150


def test_the_limit_returns_to_its_ceiling_and_never_passes_it():
    limit, provider = ModelLimit("m", 50), Provider(at_once=2)

    async def main():
        await rush(limit, provider, 200)
        assert limit.limit <= 3
        provider.at_once = 1000
        await rush(limit, provider, 400)

    simulate(main())
    assert limit.limit == provider.peak == 50


def test_nobody_calls_during_the_delay_that_the_provider_named():
    limit, provider = ModelLimit("m", 10), Provider(at_once=0, after=30)

    async def main():
        first = asyncio.create_task(ask(limit, provider, 0))
        await asyncio.sleep(1)
        provider.at_once = 10
        await ask(limit, provider, 1)
        await first

    _, seconds = simulate(main())
    assert seconds > 30 and (provider.refused, provider.served) == ([0], [0, 1])


def test_a_turns_second_call_does_not_go_to_the_back():
    provider = Provider()
    simulate(rush(ModelLimit("m", 1), provider, 3, calls=2))
    assert provider.served == [0, 0, 1, 1, 2, 2]


@pytest.mark.parametrize("refusal", [{}, {"after": 86400}, {"throttled": False}])
def test_a_model_that_refuses_everything_is_an_outage_for_all_who_wait(refusal):
    errors, seconds = simulate(rush(ModelLimit("m", 100), Provider(at_once=0, **refusal), 500))
    assert [type(error) for error in errors] == [ModelUnavailable] * 500
    assert seconds <= PATIENCE_SECONDS + 2 * REFUSAL_SECONDS  # the first refusal and the last


def test_time_in_the_queue_is_not_counted_against_a_timeout():
    limit, provider = ModelLimit("m", 1), Provider()

    async def timed(person, calls):
        async with working_timeout(10), working_timeout(1.5):
            await ask(limit, provider, person, calls)

    async def main():
        steps = [*(timed(person, 1) for person in range(20)), timed(20, 2)]
        return await asyncio.gather(*steps, return_exceptions=True)

    (*quick, slow), _ = simulate(main())
    assert quick == [None] * 20 and isinstance(slow, TimeoutError)


def test_cancelled_calls_leave_the_queue_and_hold_no_place():
    limit, provider = ModelLimit("m", 1), Provider()

    async def main():
        tasks = [asyncio.create_task(ask(limit, provider, person)) for person in range(4)]
        await asyncio.sleep(0.5)
        tasks[1].cancel()
        await asyncio.sleep(0.1)
        assert limit.waiting == 2
        await tasks[0]
        tasks[2].cancel()  # just as its turn comes
        await tasks[3]

    simulate(main())
    assert (provider.served, limit.running, limit.waiting) == ([0, 3], 0, 0)


def test_a_queue_is_not_run_through_a_model_that_does_not_say_why_it_fails():
    provider = Provider(a_minute=300, throttled=False)
    errors, seconds = simulate(rush(ModelLimit("m", 100), provider, 2000))
    assert len(errors) < 100 and seconds < 8 * 60
