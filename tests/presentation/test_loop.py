import random
import time
from itertools import pairwise

import pytest

from prowess.presentation import FixedStepLoop


@pytest.mark.parametrize("frame_rate", [20, 30, 59.94, 60, 61, 75, 144, 1000])
def test_advance_at_any_frame_rate_follows_real_time(frame_rate):
    steps = []
    loop = FixedStepLoop(steps.append)
    for frame in range(1, int(10 * frame_rate)):
        loop.advance(1 / frame_rate)
        assert len(steps) + loop.alpha == pytest.approx(60 * frame / frame_rate, abs=0.051)
    assert set(steps) == {1 / 60}


def test_advance_with_timer_jitter_runs_one_tick_per_frame():
    loop, rng = FixedStepLoop(lambda dt: None), random.Random(1)
    times = [frame / 60 + rng.uniform(-3e-4, 3e-4) for frame in range(600)]
    assert {loop.advance(end - start) for start, end in pairwise(times)} == {1}


def test_advance_after_stall_drops_backlog():
    loop = FixedStepLoop(lambda dt: None, max_ticks_per_frame=3)
    assert [loop.advance(seconds) for seconds in (10, 0, 1 / 60)] == [3, 0, 1]


def test_advance_while_paused_discards_time():
    loop = FixedStepLoop(lambda dt: None, tick_rate=10)
    loop.advance(0.05)
    loop.paused = True
    assert (loop.advance(1), loop.alpha) == (0, 0.5)
    loop.paused = False
    assert loop.advance(0.05) == 1


def test_advance_with_tick_that_pauses_stops_ticking():
    loop = FixedStepLoop(lambda dt: setattr(loop, "paused", True))
    assert loop.advance(4 / 60) == 1 and loop.alpha <= 1


def test_advance_without_argument_reads_clock():
    loop = FixedStepLoop(lambda dt: None, tick_rate=100)
    assert loop.advance() == 0 and loop.seconds_until_tick <= 0.01
    time.sleep(loop.seconds_until_tick + 0.001)
    assert loop.seconds_until_tick == 0 and loop.advance() >= 1


@pytest.mark.parametrize("seconds", [-1, float("nan"), float("inf"), "1"])
def test_advance_with_invalid_seconds_raises(seconds):
    with pytest.raises((TypeError, ValueError), match="seconds must be"):
        FixedStepLoop(print).advance(seconds)
