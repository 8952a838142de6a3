"""SplitMix64 random streams, one for each actor."""

from prowess.kernel.intrinsics import kernel_function, outlined_function, wrap_int64
from prowess.kernel.layout.tables import Tables

# SplitMix64's constants, as signed integers.
GOLDEN_GAMMA = -7046029254386353131
MIX_MULTIPLIER_1 = -4658895280553007687
MIX_MULTIPLIER_2 = -7723592293110705685


@kernel_function
def mix_bits(bits: int) -> int:
    """Return the SplitMix64 finalizer of `bits`. The masks make the signed shifts logical."""
    bits = wrap_int64((bits ^ ((bits >> 30) & 0x3FFFFFFFF)) * MIX_MULTIPLIER_1)
    bits = wrap_int64((bits ^ ((bits >> 27) & 0x1FFFFFFFFF)) * MIX_MULTIPLIER_2)
    return bits ^ ((bits >> 31) & 0x1FFFFFFFF)


@kernel_function
def derive_random_state(seed: int, stream_index: int) -> int:
    """Return the initial state of stream `stream_index` of `seed`. Accepts int64 arrays too."""
    return mix_bits(wrap_int64(mix_bits(wrap_int64(seed + GOLDEN_GAMMA)) + stream_index))


@outlined_function
def next_random(tables: Tables, actor_slot: int) -> float:
    """Advance the actor's stream, and return a random number in [0, 1)."""
    if tables.partition.has_fixed_random:
        return tables.partition.fixed_random
    header = tables.actor_headers[actor_slot]
    header.random_state = wrap_int64(header.random_state + GOLDEN_GAMMA)
    return (mix_bits(header.random_state) & 0x1FFFFFFFFFFFFF) / 9007199254740992.0


@kernel_function
def roll_chance(tables: Tables, actor_slot: int, chance: float) -> bool:
    """Return True with probability `chance`. A certain result does not advance the stream."""
    return chance >= 1.0 or (chance > 0.0 and next_random(tables, actor_slot) < chance)
