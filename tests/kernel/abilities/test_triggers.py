"""Waits and triggers."""

from tests.support.scenario_runner import create_scenario_world


def test_events_between_steps_reach_results_waits_and_triggers():
    world = create_scenario_world("activation_edge_cases")
    actor = world.spawn("Waiter")
    actor.now.activate("Early")
    actor.now.send("Event.A")
    actor.now.send("Event.Sent")
    assert [event.tag for event in world.results.events] == ["Event.A", "Event.Sent"]
    world.step(0.25)
    assert [event.tag for event in world.results.events] == ["Event.A", "Event.Sent"]
    assert actor["Log"] == 1
    world.step(0.25)
    assert len(world.results.events) == 0
    assert [(row.ability, row.outcome) for row in world.results.activations] == [
        ("Heard", "target")
    ]
