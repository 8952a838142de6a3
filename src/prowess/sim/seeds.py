"""Maps a study's seed to a block of fight seeds that no other study uses."""

import hashlib

BLOCK_SIZE = 10**9
BLOCK_COUNT = 2**63 // BLOCK_SIZE
# A run has at most 200 million fights, so these parts of a block never overlap.
SEARCH_SEED_OFFSET = BLOCK_SIZE // 4
VALIDATION_SEED_OFFSET = BLOCK_SIZE // 2


def get_first_fight_seed(study_seed: int) -> int:
    if study_seed >= BLOCK_COUNT:
        digest = hashlib.sha256(study_seed.to_bytes(8)).digest()
        study_seed = int.from_bytes(digest) % BLOCK_COUNT
    return study_seed * BLOCK_SIZE
