"""The kernel's digest against a reference that is computed from the exported columns."""

from collections import defaultdict

import numpy as np
import pytest

from prowess.kernel.actors.state_digest import DigestRow, append_row, begin_row, hash_pair
from prowess.kernel.core.random import GOLDEN_GAMMA
from prowess.kernel.intrinsics import wrap_int64
from prowess.world.state.export import export_state
from prowess.world.state.schema import (
    PERSISTENT_VARIABLE_TABLES,
    TABLES,
    UNHASHED_COLUMNS,
    EnumField,
    count_slots,
)
from tests.support.fuzz.requests import run_random_frame
from tests.support.fuzz.variants import create_fuzz_world
from tests.support.sample_project import create_duel

GLOBAL_TABLES = {
    "projectiles", "projectile_values", "victims", "obstacles", "requests", "request_values",
}  # fmt: skip
IMPLIED_COLUMNS = {"timers.caster", "playbacks.jump_section"}


class ReferenceDigest:
    """Hashes every column of the schema, so that one which the kernel omits causes a mismatch."""

    def __init__(self, world):
        self.catalog, self.state = world.catalog, export_state(world._engine)
        self.state["clock"]["vacant"] = np.array([count_slots(self.state)])
        self.encode_section_jumps(self.state["playbacks"])
        self.rows = {table: self.read_rows(table) for table in TABLES.keys() - GLOBAL_TABLES}
        self.value = GOLDEN_GAMMA
        for table in ("clock", "graves", "actors"):
            self.add_rows(table, None)

    def encode_section_jumps(self, playbacks):
        montages = self.catalog.tables["montages"][playbacks["montage"]]
        encoded = montages["length"] + playbacks["jump_section"] - montages["sections"]["start"]
        playbacks["jump"] = np.where(playbacks["jump_section"] >= 0, encoded, playbacks["jump"])

    def read_rows(self, table):
        """Return (row index, words) for each row, by owner."""
        columns, words = self.state[table], []
        for key, field in TABLES[table].fields.items():
            if key != "owner" and f"{table}.{key}" not in UNHASHED_COLUMNS | IMPLIED_COLUMNS:
                column = field.to_kernel[columns[key]] if type(field) is EnumField else columns[key]
                words.append(column.view("i8") if field.dtype == "f8" else column.astype("i8"))
        rows = defaultdict(list)
        for index, row in enumerate(np.column_stack(words).tolist()):
            rows[columns["owner"][index] if "owner" in columns else None].append((index, row))
        return rows

    def add_rows(self, table, owner):
        row_type = DigestRow["VARIABLES" if table in PERSISTENT_VARIABLE_TABLES else table.upper()]
        for index, words in self.rows[table][owner]:
            padded = [*words, 0]
            row = begin_row(row_type, *padded[:2])
            for start in range(2, len(words), 2):
                row = hash_pair(row, *padded[start : start + 2])
            self.value = append_row(self.value, row)
            if table == "actors":
                self.add_values_and_tags(index)
            for child, schema in TABLES.items():
                if schema.parent == table and child not in ("tags", "loose_tags", "states"):
                    self.add_rows(child, index)

    def add_values_and_tags(self, actor_index):
        row, count = GOLDEN_GAMMA, len(self.catalog.attributes)
        for _, words in self.rows["attributes"][None][actor_index * count :][:count]:
            row = hash_pair(row, *words)
        tag_count = len(self.catalog.tags)
        bits = sum(1 << tag for _, (tag,) in self.rows["tags"][actor_index])
        bits += sum(1 << tag_count + state for _, (state,) in self.rows["states"][actor_index])
        for index in range((tag_count + len(self.catalog.states)) // 64 + 1):
            row = hash_pair(row, wrap_int64(bits >> 64 * index), 0)
        for _, words in self.rows["loose_tags"][actor_index]:
            tag_row = begin_row(DigestRow.LOOSE_TAGS, *words)
            row = wrap_int64(row + append_row(GOLDEN_GAMMA, tag_row))
        self.value = append_row(self.value, row)


def test_state_digest_in_random_play_matches_reference_for_every_table():
    covered_tables = set()
    for seed in range(12):
        world = create_fuzz_world(seed)
        for frame in range(40):
            run_random_frame(world, seed, population=20)
            if frame % 3 == 0:
                reference = ReferenceDigest(world)
                assert world._engine.compute_state_digest() == reference.value, (seed, frame)
                covered_tables |= {
                    name for name, rows in reference.rows.items() if any(rows.values())
                }
    assert covered_tables == TABLES.keys() - GLOBAL_TABLES


CHANGES = {
    "queued request": lambda world, hero: hero.apply("Burn"),
    "projectile": lambda world, hero: hero.now.activate("Arrow", point=(0, -9)),
    "tracked array": lambda world, hero: world.track("scores", np.zeros(2)),
    "obstacle": lambda world, hero: world.obstacles.add_circle((9, 9), 1),
    "two signs": lambda world, hero: hero.move_to((-0.0, -0.0)),
}


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("name", CHANGES)
def test_checksum_after_change_differs(name, version):
    world, hero, _ = create_duel()
    checksum = world.checksum(version)
    CHANGES[name](world, hero)
    assert world.checksum(version) != checksum


def test_checksum_of_known_state_is_pinned():
    world, hero, grunt = create_duel(seed=3)
    hero.activate("Bolt", grunt)
    hero.activate("Slash")
    grunt.apply("Burn", hero)
    world.step(0.25)
    assert world.checksum() == 0xE8B0639BE0C9DF98


def test_checksum_with_unknown_version_raises():
    with pytest.raises(ValueError, match="version must be from 1 to 2"):
        create_duel()[0].checksum(3)
