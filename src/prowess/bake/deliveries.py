"""Bakes deliveries: their shape, parameters and hit filters."""

from collections.abc import Callable

from prowess.assets import Action, Delivery, TagQuery
from prowess.assets.loading.source_tree import KeyPath
from prowess.assets.name_lookup import quote_value
from prowess.bake.context import BakeContext
from prowess.bake.keywords import DELIVERY_PARAMETERS, DELIVERY_SHAPES, DELIVERY_TEAM_FILTERS
from prowess.bake.magnitudes import Magnitude, bake_magnitude, check_minimum
from prowess.bake.scopes import FormulaContext, Scope
from prowess.bake.table_builder import (
    EMPTY_RANGE,
    ONE,
    ZERO,
    IndexRange,
    RowFields,
    define_sparse_row,
    make_constant,
)
from prowess.bake.tags import get_query_tags_by_polarity, get_tag_ancestry
from prowess.bake.terms import add_unique_name
from prowess.kernel.layout.enums import (
    NONE,
    QUERY_FALSE,
    QUERY_TRUE,
    UNLIMITED,
    UNLIMITED_RANGE,
    ActionType,
)

# (required keys, optional keys) for each shape.
_SHAPE_KEYS = {
    "target": ((), ("range",)),
    "area": (("radius",), ("count", "center", "range")),
    "arc": (("radius", "angle"), ("count",)),
    "nearest": (("range",), ("count",)),
    "projectile": (("speed", "range"), ("radius", "count", "spread", "pierce", "homing", "blast")),
}
_PARAMETER_KEYS = sorted(DELIVERY_PARAMETERS, key=DELIVERY_PARAMETERS.__getitem__)
_MIN_VALUES = {"count": 1.0, "speed": 1e-9}
_DEFAULT_PARAMETERS = {
    shape: dict.fromkeys(_PARAMETER_KEYS, ZERO)
    | {
        "range": make_constant(UNLIMITED_RANGE),
        "count": make_constant(UNLIMITED) if shape in ("area", "arc") else ONE,
    }
    for shape in _SHAPE_KEYS
}
_DeliveryRow = define_sparse_row(
    {
        **dict.fromkeys(("height", "bounce"), ZERO),
        **dict.fromkeys(("height_term", "bounce_term", "chain_term"), NONE),
        **dict.fromkeys(("has_height", "ignores_obstacles", "has_added_effects"), False),
        **dict.fromkeys(("at_target", "include_self", "homing", "is_chained"), False),
        **dict.fromkeys(
            ("on_end", "targetable_states", "stack_counts", "source_terms"), EMPTY_RANGE
        ),
        "required_query": QUERY_TRUE,
        "ignored_query": QUERY_FALSE,
        "has_variable_parameters": False,
    }
)
# A delivery that sets no key of one of these groups skips that part of the bake.
_OPTION_KEYS = frozenset(("center", "include_self", "homing", "hops"))
_TERRAIN_KEYS = frozenset(("height", "bounce", "on_end", "ignore_obstacles"))


ActionBaker = Callable[[BakeContext, list[Action], Scope, KeyPath], IndexRange]


def _bake_terrain_keys(
    context: BakeContext, delivery: Delivery, scope: Scope, path: KeyPath, bake_on_end: ActionBaker
) -> RowFields:
    """Return the fields for `height`, `bounce`, `on_end` and `ignore_obstacles`."""
    is_projectile = delivery.shape == "projectile"
    for key in ("bounce", "on_end"):
        if getattr(delivery, key) not in (None, []) and not is_projectile:
            hint = "Remove it, or use `shape: projectile`."
            context.report_useless_key((*path, key), f"for the shape {delivery.shape}", hint)
    if delivery.bounce is not None and is_projectile and delivery.ignore_obstacles:
        context.report_useless_key((*path, "bounce"), "with `ignore_obstacles`", "Keep one.")
    row: RowFields = {
        "has_height": delivery.height is not None,
        "ignores_obstacles": delivery.ignore_obstacles,
    }
    for key in ("height", "bounce"):
        authored = getattr(delivery, key)
        magnitude = row[key] = bake_magnitude(context, authored, scope, (*path, key))
        if authored is not None and not check_minimum(
            context, magnitude, authored, (*path, key), 0
        ):
            row[key] = ZERO
        name = f"{key}.{'.'.join(map(str, path))}"
        row[f"{key}_term"] = NONE if magnitude.is_constant else context.terms.add_stored_term(name)
    if is_projectile and delivery.on_end:
        row["on_end"] = bake_on_end(context, delivery.on_end, scope, (*path, "on_end"))
    return row


def _get_valid_parameters(
    context: BakeContext, delivery: Delivery, path: KeyPath
) -> dict[str, Magnitude]:
    """Return the specified parameters that the shape accepts, and report its other keys."""
    shape, values = delivery.shape, vars(delivery)
    required_keys, optional_keys = _SHAPE_KEYS[shape]
    specified = {key: values[key] for key in _PARAMETER_KEYS if values[key] is not None}
    at_target = delivery.center == "target"
    for key in (*specified, *("center",) * at_target, *("homing",) * delivery.homing):
        if key not in required_keys and key not in optional_keys and key != "hops":
            valid_keys = ", ".join(required_keys + optional_keys)
            hint = f"Remove it, or change `shape`; this shape accepts {valid_keys}."
            context.report_useless_key((*path, key), f"for the shape {shape}", hint)
            specified.pop(key, None)
        elif key == "range" and shape == "area" and not at_target:
            hint = "Add `center: target`, or remove it; `radius` is the area's size."
            context.report_useless_key((*path, key), "for an area centred on its owner", hint)
            del specified[key]
    return specified


def bake_delivery(
    context: BakeContext, delivery: Delivery, scope: Scope, path: KeyPath, bake_on_end: ActionBaker
) -> int:
    """Return the row index, or NONE if a parameter is invalid. `link_effects` completes the row."""
    scope, shape, tables = scope.with_request_target(False), delivery.shape, context.tables
    specified = _get_valid_parameters(context, delivery, path)
    is_valid, is_constant = True, True
    for key in _SHAPE_KEYS[shape][0]:
        if key not in specified:
            context.report_missing_key(path, f"the shape {shape} requires `{key}`", f"Add `{key}`.")
            is_valid = False
    parameters = _DEFAULT_PARAMETERS[shape].copy()
    for key, magnitude in specified.items():
        key_path = (*path, key)
        amount = parameters[key] = bake_magnitude(context, magnitude, scope, key_path)
        is_valid &= check_minimum(context, amount, magnitude, key_path, _MIN_VALUES.get(key, 0.0))
        is_constant &= amount.is_constant

    row, effect_names, keys = _DeliveryRow(), delivery.effect_names, delivery.model_fields_set
    effects = context.resolve_assets("effects", effect_names, (*path, "effects"))
    if not _TERRAIN_KEYS.isdisjoint(keys):
        row |= _bake_terrain_keys(context, delivery, scope, path, bake_on_end)
        is_constant &= row["height"].is_constant and row["bounce"].is_constant
    row["shape"] = DELIVERY_SHAPES[shape]
    row["affects"] = DELIVERY_TEAM_FILTERS[
        delivery.affects or ("all" if shape == "target" else "enemies")
    ]
    if not _OPTION_KEYS.isdisjoint(keys):
        row["at_target"] = shape == "area" and delivery.center == "target"
        row["include_self"] = delivery.include_self
        row["homing"] = shape == "projectile" and delivery.homing
        row["is_chained"] = shape != "projectile" and parameters["hops"] != ZERO
    if not is_constant:
        row["has_variable_parameters"] = True
    row["first_parameter"] = tables.add_rows("delivery_parameters", parameters.values())[0]
    _bake_hit_filters(context, delivery, row, path)
    row["effects"] = tables.add_ids(effects)
    if effect_names != delivery.effects:
        row["stack_counts"] = _bake_hit_stacks(context, delivery, (*path, "effects"))
    if not is_valid:
        return NONE
    add_unique_name(context.labels.deliveries, ".".join(map(str, path)))
    return tables.add_row("deliveries", row)


def bake_targetable_states(context: BakeContext, *queries: str | TagQuery | None) -> IndexRange:
    """Return the untargetable states that `queries` ask for, and so do not hide a target."""
    states, indices = context.project.states, context.asset_indices["states"]
    state_indices = {
        indices[name]
        for query in queries
        for tag in get_query_tags_by_polarity(query, is_positive=True)
        for name in get_tag_ancestry(tag)
        if name in states and states[name].untargetable
    }
    return context.tables.add_ids(sorted(state_indices))


def _bake_hit_filters(
    context: BakeContext, delivery: Delivery, row: RowFields, path: KeyPath
) -> None:
    query, require_target = delivery.hit_required_tags, None
    if query is not None:
        row["required_query"] = context.tags.bake_query(query, (*path, "hit_required_tags"))
    if names := delivery.hit_ignored_tags:
        row["ignored_query"] = context.tags.bake_any_query(names, (*path, "hit_ignored_tags"))
    # A delivery that hits its ability's target also accepts the states of `require_target`.
    if delivery.shape == "target" and path[0] == "abilities":
        require_target = context.project.abilities[str(path[1])].require_target
    if query is not None or require_target is not None:
        row["targetable_states"] = bake_targetable_states(context, query, require_target)


def check_has_stacking(context: BakeContext, effect_name: str, path: KeyPath) -> bool:
    """Return False, and log an error for the `stacks` key at `path`, if the effect cannot stack."""
    effect = context.project.effects.get(effect_name)
    if effect is None or effect.stacking is not None:
        return True
    reason = f"because {quote_value(effect_name)} has no `stacking`"
    context.report_useless_key(path, reason, "Add `stacking` to that effect, or remove this key.")
    return False


def _bake_hit_stacks(context: BakeContext, delivery: Delivery, path: KeyPath) -> IndexRange:
    """Bake the `stacks` of each known effect, unless all are 1."""
    amounts = []
    for index, (entry, name) in enumerate(
        zip(delivery.effects, delivery.effect_names, strict=True)
    ):
        effect = context.asset_indices["effects"].get(name, NONE)
        amount, stacks_path = ONE, (*path, index, "stacks")
        if effect == NONE:
            continue
        if not isinstance(entry, str) and entry.stacks is not None:
            if check_has_stacking(context, entry.effect, stacks_path):
                scope = Scope(FormulaContext.EFFECT, context.hit_dependencies[effect])
                amount = bake_magnitude(context, entry.stacks, scope, stacks_path)
        amounts.append(amount)
    if all(amount == ONE for amount in amounts):
        return EMPTY_RANGE
    return context.tables.add_rows("delivery_parameters", amounts)


def get_delivery_effects(context: BakeContext, delivery_index: int) -> list[int]:
    """Return the effects of a delivery, those that modifiers can add, and those of its `on_end`."""
    row = context.tables["deliveries"][delivery_index]
    effects: list[int] = context.tables["ids"][slice(*row["effects"])]
    if delivery_index in context.added_effects:
        effects += sorted(context.added_effects[delivery_index])
    start, stop = row["on_end"]
    for action in context.tables["actions"][start:stop]:
        if action["kind"] == ActionType.DELIVER_FROM_ACTOR:
            effects += get_delivery_effects(context, action["asset_index"])
    return effects
