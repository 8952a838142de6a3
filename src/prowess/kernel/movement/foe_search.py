"""Searches for the foe of a kind's tactics.

A ranking that reads only its target has the same scores for all actors of one kind, team and zone.
The enemies with the lowest score are then found once in a frame, and kept in `foe_rankings`.
"""

from prowess.kernel.core.capacity import try_reserve_rows
from prowess.kernel.evaluation.formulas import evaluate_for_actor
from prowess.kernel.intrinsics import inline_function, outlined_function
from prowess.kernel.layout.catalog import Magnitude
from prowess.kernel.layout.enums import (
    NONE,
    UNLIMITED,
    UNLIMITED_RANGE,
    Opcode,
    TeamFilter,
    TermType,
)
from prowess.kernel.layout.runtime import Status
from prowess.kernel.layout.state import SLOT_MASK
from prowess.kernel.layout.tables import Tables
from prowess.kernel.spatial.bvh_updates import update_bvh
from prowess.kernel.spatial.queries import MAX_TOP_K, begin_spatial_query, try_run_spatial_query

# A ranking is the words (kind, team, zone, count), followed by that many handles.
RANKING_HEADER_WORDS = 4
MAX_RANKINGS = 64
NO_RANKING = -2


@outlined_function
def try_query_foes(tables: Tables, actor_slot: int, max_count: int, include_self: bool) -> bool:
    """Fill `candidates` with the actor's nearest enemies. Return False if capacity is needed."""
    body = tables.bodies[actor_slot]
    query = begin_spatial_query(tables, body.x, body.z, UNLIMITED_RANGE, body.zone)
    query.team = body.team
    query.affects = TeamFilter.ENEMIES
    query.origin_handle = tables.handles[actor_slot]
    query.max_count = max_count
    query.include_self = include_self
    while not try_run_spatial_query(tables, query):
        if tables.partition.stop_status != Status.BUILD_BVH:
            return False
        tables.partition.stop_status = 0
        update_bvh(tables)
    return True


@inline_function
def reads_only_target(tables: Tables, magnitude: Magnitude) -> bool:
    for index in range(magnitude.code.start, magnitude.code.stop):
        instruction = tables.code[index]
        if instruction.op == Opcode.READ_TARGET:
            if not TermType.CURRENT <= tables.terms[instruction.operand].term_type <= TermType.TEAM:
                return False
        elif instruction.op != Opcode.NUMBER and not (
            Opcode.NEGATE <= instruction.op <= Opcode.ROUND
        ):
            return False
    return True


@outlined_function
def add_ranking(tables: Tables, actor_slot: int, score: Magnitude) -> int:
    """Return the start of a new ranking; NO_RANKING for few enemies; NONE if capacity is needed."""
    body, words, candidates = tables.bodies[actor_slot], tables.foe_rankings, tables.candidates
    # An actor with no team is an enemy of the others that share the ranking.
    if not try_query_foes(tables, actor_slot, UNLIMITED, body.team == 0):
        return NONE
    candidate_count, start = candidates.header.count, words.header.count
    candidates.header.count = 0
    if candidate_count <= MAX_TOP_K:
        return NO_RANKING
    if not try_reserve_rows(tables, words.header, RANKING_HEADER_WORDS + candidate_count):
        return NONE
    tie_count, lowest_score = 0, 0.0
    for index in range(candidate_count):
        value = evaluate_for_actor(tables, actor_slot, candidates[index].handle, score)
        if tie_count == 0 or value < lowest_score:
            tie_count, lowest_score = 0, value
        if value == lowest_score:
            words[start + RANKING_HEADER_WORDS + tie_count] = candidates[index].handle
            tie_count += 1
    words[start] = body.kind
    words[start + 1] = body.team
    words[start + 2] = body.zone
    words[start + 3] = tie_count
    words.header.count += RANKING_HEADER_WORDS + tie_count
    return start


@inline_function
def find_ranking(tables: Tables, actor_slot: int, score: Magnitude) -> int:
    """As `add_ranking`, but reuse one of this frame."""
    body, words = tables.bodies[actor_slot], tables.foe_rankings
    start = 0
    for _ in range(MAX_RANKINGS):
        if start == words.header.count:
            return add_ranking(tables, actor_slot, score)
        if (
            words[start] == body.kind
            and words[start + 1] == body.team
            and words[start + 2] == body.zone
        ):
            return start
        start += RANKING_HEADER_WORDS + words[start + 3]
    return NO_RANKING


@outlined_function
def select_ranked_foe(tables: Tables, actor_slot: int, score: Magnitude) -> int:
    """Return the nearest and then oldest of the enemies with the lowest `score`.

    Return 0 if each enemy must be scored instead, and NONE if a table needs more capacity.
    """
    start = (
        find_ranking(tables, actor_slot, score) if reads_only_target(tables, score) else NO_RANKING
    )
    if start < 0:
        return NONE if start == NONE else 0
    body, words = tables.bodies[actor_slot], tables.foe_rankings
    first_index, tie_count = start + RANKING_HEADER_WORDS, words[start + 3]
    if tie_count > 4 * MAX_TOP_K:  # one of many ties is usually among the nearest enemies
        lowest_score = evaluate_for_actor(tables, actor_slot, words[first_index], score)
        for max_count in range(1, MAX_TOP_K + 1, MAX_TOP_K - 1):
            if not try_query_foes(tables, actor_slot, max_count, False):
                return NONE
            candidate_count = tables.candidates.header.count
            tables.candidates.header.count = 0
            for index in range(candidate_count):
                handle = tables.candidates[index].handle
                if evaluate_for_actor(tables, actor_slot, handle, score) == lowest_score:
                    return handle
    best_handle, best_distance = 0, 0.0
    for index in range(first_index, first_index + tie_count):
        handle = words[index]
        other = tables.bodies[handle & SLOT_MASK]
        distance = (other.x - body.x) * (other.x - body.x) + (other.z - body.z) * (other.z - body.z)
        is_nearer = distance < best_distance or (distance == best_distance and handle < best_handle)
        if handle & SLOT_MASK != actor_slot and (best_handle == 0 or is_nearer):
            best_handle, best_distance = handle, distance
    return best_handle
