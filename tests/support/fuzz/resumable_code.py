"""Deterministic ability code that continues identically after a load or a restore."""

from tests.support.fuzz.magnitudes import ABILITIES, EFFECTS, EVENTS


async def apply_effect_repeatedly(run):
    run.commit()
    while run.state.get("count", 0) < 3:
        await run.first_of(run.delay(0.2), run.event(EVENTS[0]))
        run.state["count"] = run.state.get("count", 0) + 1
        run.actor.apply(EFFECTS[int(run.random() * len(EFFECTS))], run.actor)


def bind_resumable_code(world):
    world.ability(ABILITIES[2], apply_effect_repeatedly, resumable=True)
