"""Corrupt saves and replays with valid checksums are rejected, or play safely.

The cases run with the JIT off, where every index is checked and NaN cannot become an integer.
`python -m tests.world.saves.test_fuzz save FIRST STOP` runs more seeds.
"""

import copy
import os
import random
import struct
import subprocess
import sys
import zlib
from collections import Counter

import numpy as np
import pytest

from prowess import DesyncError, LimitError, Replay, SaveError, World
from prowess.world.saves import container
from tests.support.fuzz.projects import generate_catalog
from tests.support.fuzz.requests import collect_results, populate_world, run_random_frame

BOUNDARY_INTEGERS = [
    -1,
    0,
    1,
    2,
    -2,
    -6,
    63,
    2**15,
    2**26,
    2**26 + 1,
    2**30,
    2**31 - 1,
    -(2**31),
    2**61,
]
BOUNDARY_INTEGERS += [2**62, -(2**61), 2**63 - 1, -(2**63)]
BOUNDARY_FLOATS = [np.nan, np.inf, -np.inf, 0.0, -1.0, 0.5, 3.0, 1e300, -1e300, 5e-324, 2.0**31]
INVALID_JSON_VALUES = [None, -1, 2**70, 0.5, True, "", "x\x1b", [], [[]], {}, {"a": 1}]


def corrupt_column(rng, columns):
    name = rng.choice([name for name, column in columns.items() if len(column)])
    column = columns[name]
    column = columns[name] = column.astype(np.int64 if column.dtype.kind == "i" else column.dtype)
    index, roll = rng.randrange(len(column)), rng.random()
    if roll < 0.35:
        column[index] = rng.choice(column)
    elif column.dtype.kind == "u":
        column[index] ^= rng.choice([1, 1, 1, 255])
    elif roll < 0.55:
        column[index : index + 1] += rng.choice([-1, 1])
    else:
        column[index] = rng.choice(
            BOUNDARY_FLOATS if column.dtype.kind == "f" else BOUNDARY_INTEGERS
        )


def corrupt_row_counts(rng, columns):
    name = rng.choice([name for name, column in columns.items() if len(column)])
    counts = np.ones(len(columns[name]), int)
    counts[rng.randrange(len(counts))] = rng.choice([0, 0, 2, 40])
    table_prefix = name.partition(".")[0] + "."
    for column_name in columns if rng.random() < 0.9 else [name]:
        if column_name.startswith(table_prefix) and len(columns[column_name]) == len(counts):
            columns[column_name] = np.repeat(columns[column_name], counts)


def corrupt_header(rng, header):
    names = header.get("names")
    name_lists = (
        [value for value in names.values() if isinstance(value, list)]
        if isinstance(names, dict)
        else []
    )
    name_list, roll = (
        rng.choice([candidate for candidate in name_lists if candidate] or [[0]]),
        rng.random(),
    )
    if roll < 0.25:
        header[rng.choice(list(header))] = rng.choice(INVALID_JSON_VALUES)
    elif roll < 0.5:
        header["catalog"] = "another"
    elif roll < 0.8:
        first, second = rng.randrange(len(name_list)), rng.randrange(len(name_list))
        name_list[first], name_list[second] = name_list[second], name_list[first]
    else:
        name_list[rng.randrange(len(name_list))] = rng.choice(
            [*INVALID_JSON_VALUES, "Other", "More"]
        )


def corrupt_file(rng, kind, data):
    if rng.random() < 0.08:
        body = bytearray(data[:-4])
        body[rng.randrange(len(body))] = rng.randrange(256)
        return bytes(body) + struct.pack("<I", zlib.crc32(body))
    header, columns = container.decode_container(kind, data, container.MAX_BYTES)
    header = copy.deepcopy(header)
    for _ in range(rng.choice([1, 1, 2, 3])):
        corrupt = rng.choice([corrupt_column] * 4 + [corrupt_row_counts, corrupt_header])
        corrupt(rng, header if corrupt is corrupt_header else columns)
    return b"".join(container.encode_container(kind, header, columns))


def create_played_world(seed, frame_count):
    world = World(
        generate_catalog(seed), seed, max_actors=20, record_changes=True, root_motion=True
    )
    populate_world(world, 6, seed)
    for _ in range(frame_count):
        run_random_frame(world, seed, excluded_operations={"long"}, population=8)
    return world


def fuzz_saves(seed, case_count):
    world = create_played_world(seed, 12)
    world.actors[::2].activate("Act1", point=(1, 2))
    world.actors[::3].remove_tagged(["Fx.Ice"])
    data = world.to_bytes()
    for case in range(case_count):
        print(seed, case, file=sys.stderr)
        before = world.checksum()
        try:
            world.restore_bytes(corrupt_file(random.Random(seed * 10_000 + case), "save", data))
        except SaveError:
            assert world.checksum() == before
            yield "rejected"
            continue
        world.time_scale = 1
        for actor in world.actors:
            assert None not in (actor.effects, actor.running, actor.montages, actor.tags)
        try:
            for dt in (0.1, 0.4):
                world.step(dt)
                collect_results(world)
        except LimitError:
            assert world.time > 1e9
        yield "played"


def fuzz_replays(seed, case_count):
    world = create_played_world(seed, 3)
    world.add_stage_system("effects", lambda world: world.actors[:2].now.apply("E2"))
    with world.record(every=3) as recording:
        world.spawn("K0", attributes={"Mana": 3})
        for _ in range(3):
            run_random_frame(
                world, seed, excluded_operations={"long"}, mean_operation_count=6, population=10
            )
    data = recording.to_bytes()
    for case in range(case_count):
        print(seed, case, file=sys.stderr)
        try:
            replay = Replay(corrupt_file(random.Random(seed * 10_000 + case), "replay", data))
            events = next(replay._reader.iter_segments())["events"]
            steps = events["number"][events["kind"] == 1]
            if ((steps > 1e10) & (steps < 2**61)).any():
                continue  # a long step is valid, and slow without the JIT
            replay.play(world.catalog, check=case % 4 == 0)
            yield "played"
        except SaveError, DesyncError:
            yield "rejected"


@pytest.mark.parametrize("kind", ["save", "replay"])
def test_corrupt_files_are_rejected_or_play_safely(kind):
    command = [sys.executable, "-m", __spec__.name, kind, "0", "3"]
    env = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    process = subprocess.run(
        command, env=env, capture_output=True, text=True, timeout=600, check=False
    )
    assert process.returncode == 0, process.stderr[-3000:]
    played_count, rejected_count = map(int, process.stdout.split())
    assert played_count > 15 and rejected_count > 15


def test_truncation_and_bit_flips_are_detected():
    world = create_played_world(1, 2)
    with world.record() as recording:
        world.step(0.1)
    for data, read in ((world.to_bytes(), world.restore_bytes), (recording.to_bytes(), Replay)):
        for index in [*range(40), *range(40, len(data), 97), len(data) - 1]:
            for corrupt_data in (
                data[:index],
                data[:index] + bytes([data[index] ^ 4]) + data[index + 1 :],
            ):
                with pytest.raises(SaveError):
                    read(corrupt_data)


if __name__ == "__main__":
    fuzz, cases = {"save": (fuzz_saves, 60), "replay": (fuzz_replays, 30)}[sys.argv[1]]
    seeds = range(int(sys.argv[2]), int(sys.argv[3]))
    outcomes = Counter(outcome for seed in seeds for outcome in fuzz(seed, cases))
    print(outcomes["played"], outcomes["rejected"])
