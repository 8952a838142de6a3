"""Saving and loading at any frame does not change later frames."""

import numpy as np
import pytest

import prowess
from prowess import World
from prowess.kernel.layout import state
from prowess.kernel.layout.tasks import Request
from prowess.world.saves import container
from prowess.world.state import schema
from prowess.world.state.export import export_columns
from prowess.world.state.row_fields import ROW_FIELDS
from tests.support.fuzz.projects import generate_catalog, generate_project
from tests.support.fuzz.requests import collect_results, populate_world, run_random_frame

SEEDS = range(12)
FRAME_COUNT = 40


def create_populated_world(catalog, seed, **options):
    clock = "per_actor" if seed % 6 == 5 else "shared"
    options |= {"root_motion": seed % 2 == 0, "record_changes": seed % 3 == 0, "clock": clock}
    world = World(catalog, seed=seed, max_actors=200, **options)
    populate_world(world, 12, seed)
    return world


def queue_requests(world):
    actors = world.actors
    actors[::3].activate("Act1", point=(1, 2), values={"Amount": 2})
    actors[1::4].apply("E0", source=actors[0])
    actors[::5].remove_tagged(["Fx.Ice", "B.x"], count=1)


def test_restore_bytes_every_frame_matches_uninterrupted_run():
    exported_tables = set()
    for seed in SEEDS:
        catalog = generate_catalog(seed)
        reference, copy = (
            create_populated_world(catalog, seed),
            create_populated_world(catalog, seed),
        )
        for frame in range(FRAME_COUNT):
            for world in (reference, copy):
                run_random_frame(world, seed, population=20)
            assert collect_results(copy) == collect_results(reference), (seed, frame)
            for world in (reference, copy) if frame % 4 == 0 else ():
                queue_requests(world)
            data = copy.to_bytes()
            assert data == reference.to_bytes(), (seed, frame)
            if frame % 3 == 0:
                copy = World(catalog, max_actors=200)
            copy.restore_bytes(data)
            if frame % 8 == 0:
                copy.validate()
            assert copy.checksum() == reference.checksum(), (seed, frame)
            exported_tables |= {name.partition(".")[0] for name in export_columns(copy._engine)}
    assert exported_tables == set(schema.TABLES), "some table was never exercised"


def reorder_project(project):
    """Return `project` with each asset list reversed, after some unused assets."""
    unused = {
        "effects": {"Aaa": {"duration": 1, "grant_tags": ["A.a"], "modifiers": [
            {"attribute": "Luck", "add": "source.Luck + caller.Extra"}]}},
        "abilities": {"Aab": {"cooldown": 1, "delivery": {"shape": "area", "radius": 1},
                              "waits": [{"delay": 1, "do": ["end"]}]}},
        "actors": {"Aac": {"abilities": ["Aab"], "casters": [{"ability": "Aab", "every": 1}]}},
        "montages": {"Aad": {"slot": "Other", "clips": [{"name": "c", "length": 1}]}},
    }  # fmt: skip
    changed = {
        key: new | dict(reversed(project.get(key, {}).items())) for key, new in unused.items()
    }
    return project | changed | {
        "attribute_sets": {"First": {"Luck": 3}} | project["attribute_sets"],
        "tags": [f"Aa.t{n}" for n in range(70)] + project["tags"][::-1],
        "buttons": ["duck", "jump", "fire"],
        "values": ["Extra", "Amount"],
    }  # fmt: skip


def describe_actors(world, attributes):
    return [
        (
            (
                actor.id,
                actor.kind,
                actor.position,
                actor.enabled,
                actor.tags,
                actor.abilities,
                actor.is_down("fire"),
            ),
            [actor[name] for name in attributes],
            [(effect.effect, effect.stacks, effect.remaining) for effect in actor.effects],
            [(ability.ability, len(ability.waits)) for ability in actor.running],
            sorted((montage.name, montage.section, montage.position) for montage in actor.montages),
        )
        for actor in world.actors
    ]


@pytest.mark.parametrize("seed", range(6))
def test_restore_bytes_with_added_and_reordered_assets_preserves_behaviour(seed):
    catalog = generate_catalog(seed)
    reordered_catalog = prowess.load(reorder_project(generate_project(seed)))
    world = create_populated_world(catalog, seed)
    for _ in range(3):
        for _ in range(9):
            run_random_frame(world, seed, population=20)
        queue_requests(world)
        migrated = World(reordered_catalog, max_actors=200)
        migrated.restore_bytes(world.to_bytes())
        migrated.validate()
        for _ in range(4):
            assert describe_actors(migrated, catalog.attributes) == describe_actors(
                world, catalog.attributes
            )
            world.step(0.1)
            migrated.step(0.1)


@pytest.mark.parametrize("seed", range(6))
def test_reconciliation_with_equivalent_catalog_preserves_checksum(seed):
    """The fingerprint can change without the assets, when a release changes the table layout."""
    world = create_populated_world(generate_catalog(seed), seed)
    for _ in range(20):
        run_random_frame(world, seed, population=20)
        checksum = world.checksum()
        header, columns = container.decode_container("save", world.to_bytes(), container.MAX_BYTES)
        world.restore_bytes(
            b"".join(container.encode_container("save", header | {"catalog": ""}, columns))
        )
        assert world.checksum() == checksum


@pytest.mark.parametrize("seed", range(4))
def test_reload_with_unrelated_catalog_preserves_invariants(seed):
    world = create_populated_world(generate_catalog(seed), seed)
    for reload_count in range(1, 4):
        for _ in range(10):
            run_random_frame(world, seed, population=20)
        catalog, ids = generate_catalog(seed + 10 * reload_count), world.actors.ids.tolist()
        try:
            world.reload(catalog)
        except prowess.SaveError as error:
            world.reload(catalog, drop=error.missing)
        world.validate()
        assert world.actors.ids.tolist() == ids


def test_load_is_independent_of_thread_count(tmp_path):
    catalog = generate_catalog(3)
    world = World(catalog, seed=3, threads=2, max_actors=3000)
    populate_world(world, 1100, 3)
    for _ in range(4):
        run_random_frame(world, 3, excluded_operations={"long"})
    world.save(tmp_path / "crowd.prowess")
    copies = [
        World.load(tmp_path / "crowd.prowess", catalog, threads=thread_count)
        for thread_count in (1, 4)
    ]
    for current_world in (world, *copies):
        for _ in range(4):
            run_random_frame(current_world, 3, excluded_operations={"long"})
    assert [copy.checksum() for copy in copies] == [world.checksum()] * 2


# Fields that ROW_FIELDS omits: caches, heap offsets, per-frame state, and state that export and
# install convert with their own code.
UNMAPPED_FIELDS = {
    state.Clock: [
        state.Clock.dt,
        state.Clock.first_free_slot,
        state.Clock.first_vacant_slot,
        state.Clock.alive_count,
    ],
    state.FreeSlot: [state.FreeSlot.time],
    state.ActorHeader: [
        state.ActorHeader.effects,
        state.ActorHeader.grants,
        state.ActorHeader.tag_counts,
        state.ActorHeader.activity,
        state.ActorHeader.controls,
        state.ActorHeader.next_id,
        state.ActorHeader.random_state,
        state.ActorHeader.conditional_end_index,
        state.ActorHeader.active_modifier_mask,
        state.ActorHeader.flags,
    ],
    state.Body: [state.Body.generation],
    state.EffectInstance: [
        state.EffectInstance.variable_start,
        state.EffectInstance.variable_count,
        state.EffectInstance.toggle_count,
    ],
    state.Activity: [
        state.Activity.ability_instances,
        state.Activity.waits,
        state.Activity.notifications,
        state.Activity.playbacks,
        state.Activity.next_wait_time,
        state.Activity.work_count,
    ],
    state.Controls: [
        state.Controls.timers,
        state.Controls.wake_distance,
        state.Controls.is_advancing,
    ],
    state.AbilityInstance: [
        state.AbilityInstance.variable_start,
        state.AbilityInstance.variable_count,
        state.AbilityInstance.owned_effects,
        state.AbilityInstance.is_removed,
        state.AbilityInstance.cancel_pending,
    ],
    state.PendingWait: [state.PendingWait.fire_count, state.PendingWait.is_finished],
    state.Notification: [state.Notification.reacted, state.Notification.sender_depth],
    state.Playback: [
        state.Playback.next_event_position,
        state.Playback.is_removed,
        state.Playback.links,
    ],
    state.Projectile: [
        state.Projectile.hit_targets,
        state.Projectile.variable_start,
        state.Projectile.variable_count,
        state.Projectile.node,
        state.Projectile.flags,
    ],
    Request: [Request.variable_start, Request.variable_count, Request.flags],
}


@pytest.mark.parametrize(
    ("row_type", "table"),
    [
        *[(state.Clock, "clock"), (state.ActorHeader, None), (state.Body, "actors")],
        *[(state.Grant, "grants"), (state.EffectInstance, "effects"), (state.Activity, None)],
        *[
            (state.Controls, "controls"),
            (state.AbilityInstance, "runs"),
            (state.PendingWait, "waits"),
        ],
        *[(state.Notification, "notes"), (state.Playback, "playbacks"), (state.FreeSlot, "graves")],
        *[(state.Projectile, "projectiles"), (Request, "requests")],
    ],
)
def test_every_row_field_is_mapped_to_column_or_listed_as_unmapped(row_type, table):
    mapped_fields = set(ROW_FIELDS.get(table, {}).values())
    unmapped_fields = {field.name for field in UNMAPPED_FIELDS.get(row_type, ())}
    assert set(np.dtype(row_type).names) - mapped_fields - {"padding"} == unmapped_fields
