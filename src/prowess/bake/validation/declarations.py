"""The rule of each catalog field. Flags, finite floats and magnitudes need no declaration."""

from enum import IntEnum

from prowess.bake.validation.rules import (
    Between,
    ByKind,
    FirstRow,
    Ids,
    Index,
    Key,
    Member,
    Rows,
    Rule,
)
from prowess.kernel.layout import enums
from prowess.kernel.layout.abilities import AbilityProperty
from prowess.kernel.layout.enums import NEVER, NONE, QUERY_FALSE, UNLIMITED
from prowess.kernel.layout.fights import MAX_SEQUENCE_STEPS, MAX_SEQUENCES


def _select_by_kind(field: str, enum: type[IntEnum], rules: dict[str, Rule | None]) -> ByKind:
    """Each key of `rules` lists the names of members of `enum`."""
    return ByKind(
        field, {enum[name]: rule for names, rule in rules.items() for name in names.split()}
    )


def _declare_fields(names: str, rule: Rule) -> dict[str, Rule]:
    return dict.fromkeys(names.split(), rule)


ANY_VALUE = Between()
TIME = Between(0, NEVER // 2)
ATTRIBUTE, TAG, EFFECT = Index("attributes"), Index("tags"), Index("effects")
ABILITY, TERM = Index("abilities"), Index("terms")
OPTIONAL_TAG, OPTIONAL_TERM = Index("tags", optional=True), Index("terms", optional=True)
OPTIONAL_EFFECT = Index("effects", optional=True)
QUERY = Index("query_steps", low=QUERY_FALSE)
FILTERS = _declare_fields("source_filter target_filter", OPTIONAL_TERM)
_ABILITY_ACTIONS = "END CANCEL COMMIT DELIVER STOP_MONTAGE"

DECLARATIONS: dict[str, dict[str, Rule]] = {
    "code": {
        "op": Member(enums.Opcode),
        "operand": _select_by_kind(
            "op",
            enums.Opcode,
            {
                "LOAD_VARIABLE": Key(allows_term=True),
                "READ READ_TARGET CAPTURE": TERM,
                "MODIFY": ABILITY,
                "TIME TIME_LEFT POWER MODULO EXP LOG ROUND MODIFY_COST": None,
                "CURVE": Index("curve_points"),
                "CHAIN": Between(enums.Opcode.LESS, enums.Opcode.NOT_EQUAL),
                "NUMBER LEVEL STACKS ELAPSED DISTANCE RANDOM NEGATE NOT ABS FLOOR CEIL SQRT": None,
                "ADD SUBTRACT MULTIPLY DIVIDE MIN MAX AND OR SELECT DROP": None,
                "LESS LESS_EQUAL GREATER GREATER_EQUAL EQUAL NOT_EQUAL": None,
            },
        ),
        "count": Between(0),
    },
    "terms": {
        "term_type": Member(enums.TermType),
        "asset_index": _select_by_kind(
            "term_type",
            enums.TermType,
            {
                "CURRENT BASE ABSORB": ATTRIBUTE,
                "QUERY": QUERY,
                "STACKS REMAINING ADDED_EFFECT": EFFECT,
                "OWN_STACKS OWN_REMAINING RELATIVE_STACKS RELATIVE_REMAINING": EFFECT,
                "EFFECT_TAG ABILITY_TAG": TAG,
                "PROC": Index("reactions"),
                "COOLDOWN CHARGES": ABILITY,
                "GAINED": Index("states"),
                "STORED X Z TEAM DISTANCE NEARBY_COUNT TOP_OWNER CHAIN MARKER": None,
            },
        ),
    },
    "tags": {"stop": FirstRow("tags", 0)},
    "query_steps": {"tag": TAG, "if_owned": QUERY, "if_not_owned": QUERY},
    "attributes": {
        **_declare_fields("min_value max_value", ANY_VALUE),
        "max_attribute": Index("attributes", optional=True),
        "dependency_order": ATTRIBUTE,
        **_declare_fields("dependents adjusted_attributes", Ids(ATTRIBUTE)),
        "locking_states": Ids(Index("states")),
        "on_max_change": Member(enums.MaxChangePolicy),
    },
    "modifiers": {
        **FILTERS,
        "attribute": ATTRIBUTE,
        "operation": Member(enums.ModifierOperation),
        "amount_term": OPTIONAL_TERM,
        "group": Between(NONE),
    },
    "bindings": {"key": Key(), "term": OPTIONAL_TERM},
    "ability_modifiers": {
        **_declare_fields(
            "modifier.attribute modifier.source_filter modifier.target_filter", Between(NONE, NONE)
        ),
        "modifier.operation": Member(enums.ModifierOperation),
        "modifier.amount_term": OPTIONAL_TERM,
        "modifier.group": Between(NONE),
        "abilities": Ids(ABILITY),
        "added_terms": Ids(TERM),
        "property": Member(AbilityProperty),
        "key": ANY_VALUE,
    },
    "ability_values": {"key": Key(), "term": TERM, "input_term": TERM},
    "ability_numbers": {
        "property": Member(AbilityProperty),
        "key": ByKind(
            "property",
            dict.fromkeys(AbilityProperty, None)
            | {AbilityProperty.COST: ATTRIBUTE, AbilityProperty.VALUE: Key()},
        ),
    },
    "nearby_counts": {"term": TERM, "affects": Member(enums.TeamFilter)},
    "grant_defs": {
        "ability": ABILITY,
        "level": Between(0),
        "on_removal": Member(enums.GrantRemovalPolicy),
    },
    "actions": {
        **FILTERS,
        "kind": Member(enums.ActionType),
        "to": Member(enums.ActionTarget),
        "source": Member(enums.ActionSource),
        "spawn_location": Member(enums.SpawnLocation),
        "values": Rows("bindings"),
        "asset_index": _select_by_kind(
            "kind",
            enums.ActionType,
            {
                "FOLLOW_UP EFFECT APPLY REMOVE": EFFECT,
                "SEND": TAG,
                "ACTIVATE": ABILITY,
                "DELIVER_FROM_ACTOR": Index("deliveries"),
                "SPAWN": Index("kinds"),
                _ABILITY_ACTIONS: None,
                "JUMP LINK REMOVE_SELF REMOVE_TAGGED COOLDOWN CANCEL_ABILITIES DESPAWN": None,
            },
        ),
        "ids": _select_by_kind(
            "kind",
            enums.ActionType,
            {
                "JUMP LINK": Ids(Index("sections", optional=True)),
                "REMOVE_TAGGED": Ids(TAG),
                "COOLDOWN": Ids(EFFECT),
                "CANCEL_ABILITIES": Ids(ABILITY),
                _ABILITY_ACTIONS: Rows("ids"),
                "FOLLOW_UP EFFECT APPLY REMOVE SEND ACTIVATE DELIVER_FROM_ACTOR": Rows("ids"),
                "SPAWN REMOVE_SELF DESPAWN": Rows("ids"),
            },
        ),
    },
    "reactions": {
        "tags": _select_by_kind(
            "cause",
            enums.ReactionCause,
            {
                "INCOMING RECEIVED DEALT EVENT": Ids(TAG),
                "GAINING": Ids(Index("states")),
                "ACTIVATED": Ids(ABILITY),
            },
        ),
        "actions": Rows("actions"),
        **_declare_fields("ready_time_term proc_term", OPTIONAL_TERM),
        "procs": Member(enums.ProcPolicy),
        "cause": Member(enums.ReactionCause),
    },
    "effects": {
        "lifetime": Member(enums.Lifetime),
        "stack_by": Member(enums.StackBy),
        "on_stack": Member(enums.StackDurationPolicy),
        "expiry": Member(enums.StackExpiryPolicy),
        "stack_limit": Between(1, UNLIMITED),
        "charges": Between(0),
        "charges_ability": Index("abilities", optional=True),
        **_declare_fields("live_duration_term strength_term absorb_term", OPTIONAL_TERM),
        "absorb_attribute": Index("attributes", optional=True),
        **_declare_fields("tags absorb_tags", Ids(TAG)),
        "ability_property_mask": Between(0),
        "ability_modifiers": Rows("ability_modifiers"),
        **_declare_fields("require ongoing inhibited_by remove_when", QUERY),
        "require_source": OPTIONAL_TERM,
        "code_calculation": Index("code_calculations", optional=True),
        "modifiers": Rows("modifiers"),
        "lets": Rows("bindings"),
        **_declare_fields("source_terms target_terms stored_terms live_terms", Ids(TERM)),
        "required_keys": Ids(Key()),
        **_declare_fields("labels grant_tags remove_effects immune_to cues", Ids(TAG)),
        "grants": Rows("grant_defs"),
        **_declare_fields("conditional on_execute on_expire on_remove overflow", Rows("actions")),
        "reactions": Rows("reactions"),
    },
    "waits": {
        "kind": Member(enums.WaitType),
        "actions": Rows("actions"),
        "require": QUERY,
        "asset_index": _select_by_kind(
            "kind",
            enums.WaitType,
            {
                "TAG_PRESENT TAG_ABSENT TAG_ADDED TAG_REMOVED EVENT": TAG,
                "ATTRIBUTE_ABOVE ATTRIBUTE_BELOW": ATTRIBUTE,
                "EFFECT_APPLIED": OPTIONAL_EFFECT,
                "INPUT_HELD INPUT_PRESSED INPUT_RELEASED INPUT_DOUBLE_TAP": Index("buttons"),
                "DELAY MONTAGE_DONE": None,
            },
        ),
    },
    "triggers": {"tag": TAG, "on": Member(enums.TriggerType)},
    "notify_bindings": {"name": Between(0), "event": OPTIONAL_TAG, "end_event": OPTIONAL_TAG},
    "abilities": {
        **_declare_fields("cost cooldown", OPTIONAL_EFFECT),
        **_declare_fields("cooldown_query require blocked_by cancelled_by require_target", QUERY),
        "delivery": Index("deliveries", optional=True),
        "ended_event": OPTIONAL_TAG,
        **_declare_fields("tags cancel_abilities block_abilities owned_tags", Ids(TAG)),
        **_declare_fields("self_effects while_active", Ids(EFFECT)),
        "values": Rows("ability_values"),
        "numbers": Rows("ability_numbers"),
        "on_activate": Rows("actions"),
        "triggers": Rows("triggers"),
        "waits": Rows("waits"),
        "montages": Ids(Index("montages")),
        "notify_bindings": Rows("notify_bindings"),
        "targetable_states": Ids(Index("states")),
    },
    "deliveries": {
        "shape": Member(enums.DeliveryShape),
        "affects": Member(enums.TeamFilter),
        "first_parameter": FirstRow("delivery_parameters", len(enums.DeliveryParameter)),
        **_declare_fields("required_query ignored_query", QUERY),
        "targetable_states": Ids(Index("states")),
        "effects": Ids(EFFECT),
        "source_terms": Ids(TERM),
        "on_end": Rows("actions"),
        **_declare_fields("height_term bounce_term chain_term", OPTIONAL_TERM),
        "stack_counts": Rows("delivery_parameters"),
    },
    "casters": {
        "ability": ABILITY,
        "button": Index("buttons", optional=True),
        "mode": Member(enums.CasterMode),
        "nearby_counts": Rows("nearby_counts"),
        "blocking_effects": Ids(EFFECT),
        "blocking_abilities": Ids(ABILITY),
        "aim": Member(enums.TargetingMode),
        **_declare_fields("step_count step_index", Between(0, MAX_SEQUENCE_STEPS)),
        "sequence_index": Between(0, MAX_SEQUENCES),
    },
    "kinds": {
        "radius": Between(0, 1e308),
        "team": ANY_VALUE,
        "first_base_value": FirstRow("numbers", "attributes"),
        "grants": Rows("grant_defs"),
        "tags": Ids(TAG),
        "effects": Ids(EFFECT),
        "casters": Rows("casters"),
        "speed_attribute": Index("attributes", optional=True),
        "rethink_flicks": TIME,
    },
    "states": {
        "tag": OPTIONAL_TAG,
        "gained_term": OPTIONAL_TERM,
        **_declare_fields("on_gain on_loss", Rows("actions")),
        **_declare_fields("source_terms target_terms", Ids(TERM)),
    },
    "sections": {"start": TIME, "stop": TIME, "next": Index("sections", optional=True)},
    "markers": {
        **_declare_fields("time_flicks start stop", TIME),
        "grant_tags": Ids(TAG),
        "name": Between(0),
        "event_type": Between(enums.MontageEventType.NOTIFY_END, enums.MontageEventType.NOTIFY),
    },
    "clips": {"start": TIME, "length": TIME, "poses": Rows("poses")},
    "montages": {
        **_declare_fields("length blend_in blend_out", TIME),
        "sections": Rows("sections"),
        "markers": Rows("markers"),
        "clips": Rows("clips"),
        **_declare_fields("slot group", Index("slots")),
    },
    "catalog_info": {
        "attribute_count": FirstRow("attributes", 0),
        "tag_count": FirstRow("tags", 0),
        "dependent_attributes": Ids(ATTRIBUTE),
        "snapshot_terms": Ids(TERM),
        **_declare_fields("point_y_key absorbed_key", Key(allows_term=True)),
        **_declare_fields("absorbed_term credit_term top_owner_term", OPTIONAL_TERM),
    },
}
