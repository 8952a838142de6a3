"""Playing replays, and reporting where they diverge."""

import shutil

import pytest
from click.testing import CliRunner

import prowess
from prowess import DesyncError, Replay, SaveError, World
from prowess.cli import cli
from tests.support.fuzz.projects import generate_catalog
from tests.support.fuzz.requests import collect_results, populate_world, run_random_frame
from tests.support.paths import REPOSITORY_ROOT
from tests.support.replay_helpers import add_mutating_systems, create_burn_project

SWARM_DIRECTORY = REPOSITORY_ROOT / "examples" / "swarm"


@pytest.mark.parametrize("seed", range(6))
def test_playback_reproduces_every_recorded_frame(seed):
    catalog = generate_catalog(seed)
    world = World(catalog, seed, max_actors=300, clock="per_actor" if seed == 5 else "shared")
    populate_world(world, 12, seed)
    world.time_scale = 0.7
    run_random_frame(world, seed)
    trace = []
    world.add_result_system(lambda world: trace.append((world.checksum(), collect_results(world))))
    add_mutating_systems(world)
    with world.record() as recording:
        for frame in range(30):
            run_random_frame(world, seed, population=20)
            if frame == 10:
                snapshot, data = world.snapshot(), world.to_bytes()
            elif frame == 15:
                world.restore(snapshot)
            elif frame == 20:
                world.restore_bytes(data)
        world.actors[0].apply("E0")
    frames = Replay(recording.to_bytes()).frames(catalog)
    played_world = next(frames)
    assert [
        (frame_world.checksum(), collect_results(frame_world)) for frame_world in frames
    ] == trace
    assert played_world.checksum() == world.checksum()


def record_burn_replay(every=1):
    world = World(prowess.load(create_burn_project()))
    with world.record(every=every) as recording:
        world.spawn("Mob").apply("Burn")
        for _ in range(12):
            world.step(0.25)
    return Replay(recording.to_bytes())


def test_play_with_changed_catalog_reports_first_differing_frame():
    with pytest.raises(DesyncError, match="not the one that it was recorded with") as error_info:
        record_burn_replay().play(prowess.load(create_burn_project(burn_amount=-3)))
    assert (error_info.value.frame, error_info.value.field) == (5, "attributes.Health.base")
    assert (
        record_burn_replay()
        .play(prowess.load(create_burn_project(burn_amount=-3)), check=False)
        .actors[0]["Health"]
        == 94
    )


def test_play_with_sparse_checksums_reports_last_matching_frame():
    with pytest.raises(DesyncError, match=r"Frame 8 differs.* at frame 4, matched"):
        record_burn_replay(every=4).play(prowess.load(create_burn_project(burn_amount=-3)))


def test_play_with_missing_asset_reports_its_name():
    with pytest.raises(SaveError, match="it needs the effect 'Burn'"):
        record_burn_replay().play(prowess.load(create_burn_project() | {"effects": {}}))


def test_replay_command_locates_project_and_reports_desync(tmp_path):
    shutil.copytree(SWARM_DIRECTORY, tmp_path / "game" / "assets")
    world = World(prowess.load(tmp_path / "game" / "assets"))
    with world.record(tmp_path / "game" / "run.replay"):
        world.spawn_many(world.catalog.kinds[0], 3)
        world.step(0.5)
    game_directory = (tmp_path / "game").rename(tmp_path / "moved")
    file, final_save_path = str(game_directory / "run.replay"), tmp_path / "end.prowess"
    result = CliRunner().invoke(cli, ["replay", file, "--save", str(final_save_path)])
    assert result.exit_code == 0 and f"{world.checksum():016x}" in result.output
    assert World.load(final_save_path, world.catalog).checksum() == world.checksum()

    (game_directory / "assets" / "zz.yaml").write_text("attribute_sets: {Extra: {Luck: 1}}")
    result = CliRunner().invoke(cli, ["replay", file])
    assert result.exit_code == 1 and "Frame 1 differs" in result.output
    assert "attributes.Luck.base" in result.output

    shutil.rmtree(game_directory / "assets")
    assert "Pass --project" in CliRunner().invoke(cli, ["replay", file]).output
    assert (
        CliRunner().invoke(cli, ["replay", file, "--project", str(SWARM_DIRECTORY)]).exit_code == 0
    )
    assert (
        "it is a save, not a replay"
        in CliRunner().invoke(cli, ["replay", str(final_save_path)]).output
    )
