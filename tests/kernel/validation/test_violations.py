"""Each validation check can fail, and reports the violated invariant and the actor."""

import math
from types import SimpleNamespace

import pytest

from prowess import World, load
from prowess.kernel.layout.state import ActivationState, ActorFlag, DirtyFlag

BOON = {
    "duration": 5,
    "stacking": {"by": "target", "limit": 2},
    "modifiers": [{"attribute": "Power", "add": 2}],
    "grant_tags": ["Blessed"],
    "grant_abilities": ["Dance"],
    "inhibited_by": "Cursed",
}
PROJECT = {
    "attribute_sets": {"S": {"Power": 1, "Might": {"derived": "Power * 2"}}},
    "tags": ["Cursed"],
    "effects": {"Boon": BOON},
    "abilities": {"Dance": {"montages": ["Jig"], "waits": [{"delay": 2, "do": "end"}]}},
    "montages": {"Jig": {"slot": "Body", "clips": [{"name": "jig", "length": 3}]}},
}


@pytest.fixture
def world():
    """Despawn the first actor. The second has an effect, an ability, a wait and a montage."""
    world = World(load(PROJECT), threads=1)
    despawned, dancer = world.spawn_many(None, 2)
    despawned.despawn()
    dancer.now.apply("Boon")
    dancer.now.activate("Dance")
    for _ in range(3):
        world.step(0.1)
    world.validate()
    return world


def get_actor_rows(world):
    tables, slot = world._engine.storage.get_python_view(), world.actors.slots[0]
    header = tables.actor_headers[slot]
    activity = tables.activities[header.activity]
    return SimpleNamespace(
        tables=tables,
        slot=slot,
        header=header,
        effects=header.effects,
        activity=activity,
        boon=tables.instances[header.effects.start],
        grant=tables.grants[header.grants.start],
        ability_instance=tables.ability_instances[activity.ability_instances.start],
        wait=tables.pending_waits[activity.waits.start],
        playback=tables.playbacks[activity.playbacks.start],
        power=tables.values[2 * slot],
        might=tables.values[2 * slot + 1],
        body=tables.bodies[slot],
        clock=tables.clock,
        free_slot=tables.free_slots[0],
        arena=tables.arenas[0],
    )


# (row or table, field, invalid value, expected message of validate())
CORRUPTIONS = [
    ("effects", "start", 1 << 28, "Actor #2 has a block at .* that is outside the heap"),
    ("effects", "start", 0, "Actor #2 has a block that overlaps another"),
    ("effects", "count", 9, "Actor #2 has a list .* longer than its block"),
    ("header", "activity", 0, "The world leaks"),
    ("free_slot", "slot", 2, "free-slot row for slot 2.\n.*free-slot row for slot 1"),
    ("clock", "alive_count", 7, "The world counts 7 living actors, but has 1"),
    (
        "header",
        "flags",
        DirtyFlag.HAS_WAITS | DirtyFlag.CLAMP_BASES,
        "Actor #2 has unpropagated dirty flags",
    ),
    ("boon", "activation_state", ActivationState.REMOVED, "keeps rows that have ended"),
    ("ability_instance", "is_removed", True, "keeps rows that have ended"),
    ("wait", "is_finished", True, "keeps rows that have ended"),
    ("playback", "is_removed", True, "keeps rows that have ended"),
    ("wait", "ability_instance_id", 99, "a wait whose ability is not running"),
    ("boon", "stacks", 3, "has 3 stacks of Boon, not 1 to 2"),
    ("grant", "granting_effect_id", 99, "other abilities than its effects grant"),
    (
        "boon",
        "activation_state",
        ActivationState.INHIBITED,
        "other abilities than its effects grant",
    ),
    ("tag_bits", None, 0, "Actor #2 counts 0 of Blessed, but was granted 1"),
    ("ability_instance", "cancel_pending", True, "runs Dance, which should have been cancelled"),
    ("might", "base", 5, "a base Might of 5.0, where it should be 6.0"),
    ("power", "current", 1, "Actor #2 has 1.0 Power, where the formula returns 3.0"),
    ("power", "current", math.nan, "has nan Power"),
    ("body", "yaw", math.inf, "a position that is not finite"),
    ("header", "conditional_end_index", 0, "a wrong `conditional_end_index`"),
    ("header", "conditional_end_index", 2, "a wrong `conditional_end_index`"),
    ("header", "active_modifier_mask", 0, "a modifier of Power that `active_modifier_mask` omits"),
    ("single_playback_rows", None, 1, "not its one montage"),
    ("header", "flags", 0, "waits without the HAS_WAITS flag"),
    ("actor_flags", None, 0, "lacks required actor flags"),
    ("arena", "actor_flags", 0, "its partition lacks"),
    (
        "actor_flags",
        None,
        ActorFlag.MONTAGES | ActorFlag.UNTARGETABLE,
        "whether it is untargetable",
    ),
    ("activity", "next_wait_time", 1 << 62, "would process its waits"),
    ("next_timer_times", None, 1 << 62, "would wake"),
]


def corrupt_field(world, name, field, value):
    rows = get_actor_rows(world)
    if field:
        setattr(getattr(rows, name), field, value)
    else:
        getattr(rows.tables, name)[rows.slot] = value


@pytest.mark.parametrize(("name", "field", "value", "message"), CORRUPTIONS)
def test_validate_detects_corrupt_field(world, name, field, value, message):
    corrupt_field(world, name, field, value)
    with pytest.raises(AssertionError, match=message):
        world.validate()


def test_validate_detects_active_effect_that_should_be_inhibited(world):
    world.actors[0].now.add_tag("Cursed")
    corrupt_field(world, "boon", "activation_state", ActivationState.ACTIVE)
    with pytest.raises(AssertionError, match="has Boon active, though its conditions forbid that"):
        world.validate()


@pytest.mark.parametrize(
    ("field", "value"), [("stacks", 2), ("activation_state", ActivationState.INHIBITED)]
)
def test_validate_detects_stale_segment_tree(field, value):
    unstacked_boon = {"duration": 5, "modifiers": BOON["modifiers"]}
    world = World(load(PROJECT | {"effects": {"Boon": unstacked_boon}}))
    boss = world.spawn()
    world.select([boss] * 200).now.apply("Boon")
    assert (boss.stacks("Boon"), boss["Power"]) == (200, 401)
    world.validate()
    tables = world._engine.storage.get_python_view()
    setattr(tables.instances[tables.actor_headers[1].effects.start + 70], field, value)
    with pytest.raises(AssertionError, match="Actor #1 has a stale segment tree over its effects"):
        world.validate()


def test_validate_detects_free_list_cycle_and_terminates(world):
    world.actors.despawn()
    tables = world._engine.storage.get_python_view()
    tables.heap[tables.free_lists[0]] = tables.free_lists[0]
    with pytest.raises(AssertionError, match="The world has a block that overlaps"):
        world.validate()


def test_validate_counts_all_violations_and_lists_ten(world):
    actors = world.spawn_many(None, 3000)
    world.arrays.position[actors.slots] = math.nan
    with pytest.raises(AssertionError, match="3,000 invariant violations") as caught:
        world.validate()
    assert str(caught.value).count("Actor #") == 10


@pytest.mark.parametrize(
    ("table", "field", "index", "message"),
    [("obstacles", "end_x", 0, "obstacles differ .* `end_x`"), ("movers", "move_x", 1, "`move`")],
)
def test_validate_reports_corrupt_terrain(table, field, index, message):
    world = World(load({"actors": {"Knight": {"movement": {"speed": 2}}}}))
    world.obstacles.add_segment((0, 3), (1, 3))
    world.spawn("Knight").move = (1, 0)
    world.validate()
    world._engine.shared[table].rows[field][index] = 7
    with pytest.raises(AssertionError, match=message):
        world.validate()
