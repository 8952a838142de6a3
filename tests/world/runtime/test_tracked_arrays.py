"""A game's own arrays in snapshots, checksums and saves."""

import numpy as np
import pytest

import prowess
from prowess import World
from tests.support.save_project import PROJECT


@pytest.fixture(scope="module")
def catalog():
    return prowess.load(PROJECT)


def test_tracked_arrays_are_included_in_snapshots_checksums_and_saves(tmp_path, catalog):
    world, table = World(catalog), np.zeros(3, np.dtype([("a", "i1"), ("b", "f8")], align=True))
    grid = np.arange(12.0).reshape(3, 4)
    world.track("table", table)
    world.track("column", grid[:, 1])
    table["b"] = 2
    snapshot, checksum = world.snapshot(), world.checksum()
    world.save(tmp_path / "slot")
    table["b"], grid[:] = 3, -1
    assert world.checksum() != checksum
    world.restore(snapshot)
    assert table["b"].tolist() == [2] * 3 and grid[1].tolist() == [-1, 5, -1, -1]

    loaded, column = World.load(tmp_path / "slot", catalog), np.zeros(3)
    assert loaded.checksum() == checksum
    with pytest.raises(ValueError, match="same type and shape"):
        loaded.track("column", np.zeros(4))
    loaded.track("column", column)
    assert column.tolist() == [1, 5, 9] and loaded.checksum() == checksum
    with pytest.raises(TypeError, match="without objects"):
        world.track("things", np.array([world]))


def test_tracked_record_padding_does_not_change_checksum(catalog):
    world, records = World(catalog), np.zeros(40, np.dtype([("a", "i1"), ("b", "f8")], align=True))
    world.track("records", records)
    checksums = set()
    for fill_byte in range(1, 5):
        np.full(records.nbytes, fill_byte, np.uint8)  # freed immediately; the next copy reuses it
        checksums.add(world.checksum())
        world.restore(world.snapshot())
    assert len(checksums) == 1 and not records.view(np.uint8).any()
    with pytest.raises(TypeError, match="masked"):
        world.track("masked", np.ma.zeros(3))
