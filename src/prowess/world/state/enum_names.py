"""Public strings for kernel enum members, so that renaming a member changes no result or file."""

from enum import IntEnum

from prowess.bake import keywords
from prowess.kernel.layout.abilities import TargetCause
from prowess.kernel.layout.fights import Measure
from prowess.kernel.layout.results import CueKind, ProblemKind, TraceKind
from prowess.kernel.layout.tasks import Outcome


def _index_by_code[E: IntEnum](names: dict[E, str]) -> tuple[str, ...]:
    """Return the names in code order. Raise KeyError if an enum member has no name."""
    return tuple(names[member] for member in sorted(type(next(iter(names)))))


def _invert_keywords[E: IntEnum](members: dict[str, E]) -> tuple[str, ...]:
    """Return the YAML keywords of an enum in code order. Results use the same strings."""
    return _index_by_code({member: keyword for keyword, member in members.items()})


OUTCOME_NAMES = _index_by_code(
    {
        Outcome.ACTIVATED: "activated",
        Outcome.COMMITTED: "committed",
        Outcome.APPLIED: "applied",
        Outcome.DONE: "done",
        Outcome.NOTHING: "nothing",
        Outcome.NOT_GRANTED: "not_granted",
        Outcome.ALREADY_ACTIVE: "already_active",
        Outcome.COOLDOWN: "cooldown",
        Outcome.MISSING_VALUE: "missing_value",
        Outcome.COST: "cost",
        Outcome.BLOCKED: "blocked",
        Outcome.MISSING_TAGS: "missing_tags",
        Outcome.TARGET: "target",
        Outcome.IMMUNE: "immune",
        Outcome.REQUIREMENTS: "requirements",
        Outcome.CHANCE: "chance",
        Outcome.DURATION: "duration",
        Outcome.OVERFLOW: "overflow",
        Outcome.WEAKER: "weaker",
        Outcome.GONE: "gone",
        Outcome.DISABLED: "disabled",
        Outcome.LIMIT: "limit",
    }
)
PROBLEM_KIND_NAMES = _index_by_code(
    {
        ProblemKind.TOO_DEEP: "too_deep",
        ProblemKind.TOO_MANY_FOLLOW_UPS: "too_many_follow_ups",
        ProblemKind.KEEPS_SWITCHING: "keeps_switching",
        ProblemKind.STATE_KEEPS_SWITCHING: "state_keeps_switching",
        ProblemKind.TOO_MANY_PERIODS: "too_many_periods",
        ProblemKind.TOO_MANY_LAPS: "too_many_laps",
        ProblemKind.TOO_MANY_DELAYS: "too_many_delays",
        ProblemKind.TOO_MANY_ACTORS: "too_many_actors",
        ProblemKind.TOO_MANY_RESULTS: "too_many_results",
        ProblemKind.TOO_MANY_PROJECTILES: "too_many_projectiles",
        ProblemKind.TOO_MANY_HOPS: "too_many_hops",
        ProblemKind.INTERVAL_TOO_SHORT: "interval_too_short",
        ProblemKind.TOO_MANY_EFFECTS: "too_many_effects",
        ProblemKind.TOO_MANY_EVENTS: "too_many_events",
        ProblemKind.TOO_MUCH_WORK: "too_much_work",
    }
)
TARGET_CAUSE_NAMES = _index_by_code(
    {
        TargetCause.MISSING: "missing",
        TargetCause.OUT_OF_RANGE: "out_of_range",
        TargetCause.UNTARGETABLE: "untargetable",
        TargetCause.REQUIRE_TARGET: "require_target",
        TargetCause.OUT_OF_SIGHT: "out_of_sight",
        TargetCause.HEIGHT: "height",
    }
)
CUE_KIND_NAMES = _index_by_code(
    {CueKind.ADDED: "added", CueKind.EXECUTED: "executed", CueKind.REMOVED: "removed"}
)
MONTAGE_EVENT_NAMES = _invert_keywords(keywords.MONTAGE_EVENT_TYPES)
MEASURE_NAMES = _index_by_code(
    {
        Measure.STANDING: "standing",
        Measure.UPTIME: "uptime",
        Measure.REFUSED: "refused",
        Measure.CASTS: "casts",
        Measure.DAMAGE: "damage",
        Measure.OVERKILL: "overkill",
        Measure.TAKEN: "taken",
        Measure.HEALING: "healing",
        Measure.SPENT: "spent",
        Measure.GAINED: "gained",
        Measure.WASTED: "wasted",
        Measure.RESISTED: "resisted",
        Measure.DEFEATS: "defeats",
        Measure.LEFT: "left",
        Measure.STOPPED: "stopped",
        Measure.LET: "let",
        Measure.DEALT: "dealt",
    }
)
WAIT_TYPE_NAMES = _invert_keywords(keywords.WAIT_TYPES)
OPERATION_NAMES = _invert_keywords(keywords.MODIFIER_OPERATIONS)
AFFECTS_BY_NAME = keywords.DELIVERY_TEAM_FILTERS
TRACE_KIND_NAMES = _index_by_code(
    {
        TraceKind.APPLIED: "applied",
        TraceKind.STACKED: "stacked",
        TraceKind.UNSTACKED: "unstacked",
        TraceKind.EXPIRED: "expired",
        TraceKind.REMOVED: "removed",
        TraceKind.CHANGED: "changed",
        TraceKind.REACTED: "reacted",
        TraceKind.HIT: "hit",
        TraceKind.MISSED: "missed",
    }
)
