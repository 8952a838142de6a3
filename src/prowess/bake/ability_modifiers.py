"""Bakes ability modifiers, and makes the numbers that they match apply them."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from prowess.assets import AbilityModifier
from prowess.assets.loading.source_tree import KeyPath
from prowess.assets.name_lookup import quote_value
from prowess.bake.context import AssetKey, BakeContext, intern_name
from prowess.bake.effects import EffectBuilder
from prowess.bake.formulas import Instruction
from prowess.bake.keywords import ABILITY_PROPERTIES, DELIVERY_PARAMETERS, MODIFIER_OPERATIONS
from prowess.bake.magnitudes import bake_magnitude
from prowess.bake.modifiers import build_modifier_row
from prowess.bake.scopes import FormulaContext, Scope
from prowess.bake.table_builder import (
    EMPTY_RANGE,
    ONE,
    ZERO,
    BakedMagnitude,
    RowFields,
    make_constant,
)
from prowess.bake.tags import get_tag_ancestry
from prowess.bake.topological_sort import find_reachable
from prowess.kernel.layout.abilities import MAX_INHERITED_VALUES, AbilityProperty
from prowess.kernel.layout.catalog import Modifier
from prowess.kernel.layout.enums import (
    NONE,
    UNLIMITED,
    ActionType,
    DeliveryShape,
    ModifierOperation,
    Opcode,
    TermType,
    WaitType,
)

_Property = tuple[AbilityProperty, int]
"""A property and its key."""

# The sizes that a delivery has even if they are omitted. The other shapes have only `hops`.
_DEFAULT_SIZES = {
    "nearest": ("hops", "count"),
    "projectile": ("hops", "count", "spread", "radius", "pierce", "blast"),
}
_DELIVERY_SIZES = [
    (name, ABILITY_PROPERTIES[name], int(parameter))
    for name, parameter in DELIVERY_PARAMETERS.items()
    if name in ABILITY_PROPERTIES
]

_Number = tuple[AbilityProperty, int, BakedMagnitude, Any, str | int]
"""(property, key, amount, container, field). `container[field]` holds `amount`, unless None."""


def bake_ability_modifiers(context: BakeContext, builders: list[EffectBuilder]) -> None:
    """Bake every effect's `ability_modifiers`, and each ability's `values` and `numbers`."""
    baker = _ModifierBaker(context, builders)
    for (name, effect), builder in zip(context.project.effects.items(), builders, strict=False):
        path = ("effects", name, "ability_modifiers")
        if effect.ability_modifiers and effect.duration is None:
            context.report_useless_key(
                path, "on an instant effect", "Add a `duration`, or remove it."
            )
        elif effect.ability_modifiers:
            baker.bake_modifiers(effect.ability_modifiers, builder, path)
    for ability_index in range(len(context.project.abilities)):
        baker.link_ability(ability_index)
    baker.link_activate_actions()


class _ModifierBaker:
    def __init__(self, context: BakeContext, builders: list[EffectBuilder]) -> None:
        self._context, self._tables, self._builders = context, context.tables, builders
        self._effect_names = list(context.asset_indices["effects"])
        self._names = list(context.project.abilities)
        self._modified: dict[int, set[_Property]] = defaultdict(set)
        self._modified_cost_rows: set[int] = set()

    @cached_property
    def _abilities_by_tag(self) -> dict[str, set[str]]:
        abilities_by_tag: dict[str, set[str]] = defaultdict(set)
        for name, ability in self._context.full_project.abilities.items():
            for tag in ability.tags:
                for ancestor in get_tag_ancestry(tag):
                    abilities_by_tag[ancestor].add(name)
        return abilities_by_tag

    @cached_property
    def _value_names(self) -> list[str]:
        """First read after the modifiers are baked, which add names."""
        return list(self._context.caller_values)

    def _list_numbers(self, ability_index: int) -> list[_Number]:
        """Return the numbers that the ability has, except its values."""
        tables, row = self._tables, self._tables["abilities"][ability_index]
        numbers: list[_Number] = []
        if row["cooldown"] != NONE:
            cooldown = self._builders[row["cooldown"]].row
            numbers = [
                (AbilityProperty.COOLDOWN, NONE, cooldown["duration"], cooldown, "duration"),
                (AbilityProperty.CHARGES, NONE, row["charges"], row, "charges"),
            ]
        for key in {tables["modifiers"][i]["attribute"]: None for i in self._get_cost_rows(row)}:
            numbers.append((AbilityProperty.COST, key, ZERO, None, ""))
        for index in range(*row["waits"]):
            if (wait := tables["waits"][index])["kind"] == WaitType.DELAY:
                numbers.append((AbilityProperty.DELAY, NONE, wait["amount"], wait, "amount"))
        for index in range(*row["montages"]):
            rate = tables["montages"][tables["ids"][index]]["rate"]
            numbers.append((AbilityProperty.RATE, NONE, rate, None, ""))
        if row["delivery"] != NONE:
            numbers.append((AbilityProperty.ADDED_EFFECTS, NONE, ZERO, None, ""))
            sizes = vars(self._context.project.abilities[self._names[ability_index]].delivery)
            defaults = _DEFAULT_SIZES.get(sizes["shape"], ("hops",))
            parameters = tables["delivery_parameters"]
            first_index = tables["deliveries"][row["delivery"]]["first_parameter"]
            for name, ability_property, offset in _DELIVERY_SIZES:
                if sizes[name] is not None or name in defaults:
                    index = first_index + offset
                    numbers.append((ability_property, NONE, parameters[index], parameters, index))
        return numbers

    def _get_cost_rows(self, ability_row: RowFields) -> Sequence[int]:
        """Return the rows of `modifiers` that can be amounts of the ability's cost."""
        if ability_row["cost"] == NONE:
            return []
        builder, modifiers = self._builders[ability_row["cost"]], self._tables["modifiers"]
        indices = range(*builder.row["modifiers"])
        if builder.is_generated:
            return indices
        return [
            index
            for index in indices
            if modifiers[index]["operation"] == ModifierOperation.ADD
            and modifiers[index]["amount"].constant <= 0
        ]

    def bake_modifiers(
        self, modifiers: list[AbilityModifier], builder: EffectBuilder, path: KeyPath
    ) -> None:
        scope = Scope(FormulaContext.HELD_MODIFIER, builder.dependencies)
        baked_rows = (
            self._bake_modifier(modifier, scope, (*path, index))
            for index, modifier in enumerate(modifiers)
        )
        rows = [row for row in baked_rows if row is not None]
        builder.row["ability_modifiers"] = self._tables.add_rows("ability_modifiers", rows)
        builder.row["ability_property_mask"] = sum({1 << row["property"] for row in rows})

    def _bake_modifier(
        self, modifier: AbilityModifier, scope: Scope, path: KeyPath
    ) -> RowFields | None:
        context, kind = self._context, modifier.kind
        matched_names = self._match_abilities(modifier.abilities, (*path, "abilities"))
        indices = context.asset_indices["abilities"]
        matches = sorted(indices[name] for name in matched_names if name in indices)
        ability_property = self._resolve_property(modifier, path)
        if ability_property is None:
            return None
        added_terms = EMPTY_RANGE
        if modifier.add_effects is not None:
            fields = build_modifier_row(NONE, ModifierOperation.ADD, ZERO)
            effects = context.resolve_assets(
                "effects", modifier.add_effects, (*path, "add_effects")
            )
            if not effects:
                return None
            added_terms = self._tables.add_ids(list(map(self._intern_added_term, effects)))
            for index in matches:
                if (delivery := self._tables["abilities"][index]["delivery"]) != NONE:
                    context.added_effects[delivery].update(effects)
        else:
            amount = bake_magnitude(context, getattr(modifier, kind), scope, (*path, kind))
            fields = build_modifier_row(NONE, MODIFIER_OPERATIONS[kind], amount)
            if not amount.is_constant:
                term = context.terms.add_stored_term(f"ability_amount.{path[1]}.{path[-1]}")
                scope.dependencies.stored_terms.add(term)
                fields["amount_term"] = term
                fields["is_live"] = getattr(getattr(modifier, kind), "live", False)
            if modifier.group is not None:
                fields["group"] = intern_name(context.modifier_groups, modifier.group)
        # An ability that `catalog` leaves out may be the one that has the property.
        if len(matches) == len(matched_names) > 0:
            self._check_property(modifier, ability_property, matches, path)
        for index in matches:
            self._modified[index].add(ability_property)
        return {
            "modifier": tuple(fields[name] for name, *_ in Modifier._fields_),  # type: ignore[attr-defined]
            "abilities": self._tables.add_ids(matches),
            "added_terms": added_terms,
            "property": ability_property[0],
            "key": ability_property[1],
        }

    def _intern_added_term(self, effect_index: int) -> int:
        name = self._effect_names[effect_index]
        return self._context.terms.intern_actor_term(
            f"added({name})", TermType.ADDED_EFFECT, effect_index
        )

    def _match_abilities(self, names: list[str], path: KeyPath) -> set[str]:
        context, matches = self._context, set[str]()
        abilities = context.full_project.abilities
        for name in names:
            if name in abilities:
                matches.add(name)
                context.weak_usages.append(("abilities", name, path))
            elif name in self._abilities_by_tag:
                context.weak_usages.append(("tags", name, path))
            else:
                hint = context.log.suggest_name(name, [*abilities, *self._abilities_by_tag])
                cause = f"no ability is named or tagged {quote_value(name)}"
                context.log.add_error(
                    "unknown-name", path, cause, hint or "Add the tag to an ability's `tags`."
                )
            matches |= self._abilities_by_tag.get(name, set())
        return matches

    def _resolve_property(self, modifier: AbilityModifier, path: KeyPath) -> _Property | None:
        context = self._context
        if modifier.add_effects is not None:
            return AbilityProperty.ADDED_EFFECTS, NONE
        if modifier.property is None:
            hint = "Add one, such as `property: cooldown`."
            context.report_missing_key(path, "the modifier has no `property`", hint)
            return None
        group, _, member = modifier.property.partition(".")
        if group == "values" and member:
            return AbilityProperty.VALUE, context.intern_caller_value(member)
        if group == "cost" and member:
            attribute = context.resolve_asset("attributes", member, (*path, "property"))
            return None if attribute == NONE else (AbilityProperty.COST, attribute)
        if modifier.property in ABILITY_PROPERTIES:
            return ABILITY_PROPERTIES[modifier.property], NONE
        known_names = [*ABILITY_PROPERTIES, "cost.ATTRIBUTE", "values.NAME"]
        known_names += [f"values.{name}" for name in context.caller_values if name[0] != "<"]
        context.log.report_unknown_name(
            "ability property", modifier.property, known_names, (*path, "property")
        )
        return None

    def _check_property(
        self, modifier: AbilityModifier, target: _Property, matches: list[int], path: KeyPath
    ) -> None:
        """Report an error if none of the abilities `matches` has the property `target`."""
        context, (ability_property, key) = self._context, target
        names = [self._names[index] for index in matches]
        if ability_property == AbilityProperty.VALUE:
            abilities: list[AssetKey] = [("abilities", name) for name in names]
            assets = find_reachable(abilities, context.get_dependencies())
            is_used = (modifier.property or "").removeprefix("values.") in context.project.values
            is_used |= any(key in context.used_value_keys.get(asset, ()) for asset in assets)
        else:
            is_used = any(
                number_property == ability_property and key in (NONE, number_key)
                for index in matches
                for number_property, number_key, *_ in self._list_numbers(index)
            )
        if not is_used:
            listed = ", ".join(map(quote_value, names[:5])) + ", ..." * (len(names) > 5)
            context.report_useless_key(
                (*path, "property" if modifier.property else "add_effects"),
                f"because no matched ability has `{modifier.property or 'delivery'}`: {listed}",
                "Add it to one of these abilities, or match another.",
            )

    def _append_instruction(self, amount: BakedMagnitude, last: Instruction) -> BakedMagnitude:
        code = self._tables["code"][slice(*amount.code)]
        code = code or [Instruction(Opcode.NUMBER, 0, 0, amount.constant)]
        return BakedMagnitude(self._tables.add_rows("code", [*code, last]), 0.0)

    def _append_modify(
        self, amount: BakedMagnitude, index: int, target: _Property
    ) -> BakedMagnitude:
        return self._append_instruction(amount, Instruction(Opcode.MODIFY, index, *target))

    def link_ability(self, index: int) -> None:
        """Make the ability's matched numbers apply modifiers, and write its remaining fields."""
        row, modified = self._tables["abilities"][index], self._modified.get(index, ())
        numbers = self._list_numbers(index)
        if modified or row["values"] != EMPTY_RANGE:
            numbers += self._link_values(index)
        # The largest table, so its rows are tuples, in the order of `AbilityNumber`.
        number_rows = [
            (number[2], number[0], number[1], bool(modified) and self._link_number(index, number))
            for number in numbers
        ]
        if modified:
            row["has_modified_rate"] = (AbilityProperty.RATE, NONE) in modified
        row["numbers"] = self._tables.add_rows("ability_numbers", number_rows)
        if row["charges"] is ONE:
            return
        if not row["charges"].is_constant:
            row["has_variable_charges"] = True
            self._builders[row["cooldown"]].row.update(charges_ability=index, stack_limit=UNLIMITED)
        else:
            charges = int(min(max(row["charges"].constant + 1e-9, 1), UNLIMITED))
            self._builders[row["cooldown"]].row.update(charges=charges, stack_limit=charges)

    def _link_number(self, ability_index: int, number: _Number) -> bool:
        """If a modifier matches `number`, make it apply modifiers and return True."""
        ability_property, key, amount, container, field = number
        row, modified = self._tables["abilities"][ability_index], self._modified[ability_index]
        is_cost = ability_property == AbilityProperty.COST
        target = ability_property, key
        if target not in modified and not (is_cost and (ability_property, NONE) in modified):
            return False
        if container is not None:
            container[field] = self._append_modify(amount, ability_index, target)
        if is_cost:
            self._link_cost(row, key)
        if ability_property >= AbilityProperty.RANGE:
            delivery = self._tables["deliveries"][row["delivery"]]
            delivery["has_variable_parameters"] = True
            if ability_property == AbilityProperty.HOPS:
                delivery["is_chained"] = delivery["shape"] != DeliveryShape.PROJECTILE
            delivery["has_added_effects"] |= ability_property == AbilityProperty.ADDED_EFFECTS
        return True

    def _link_cost(self, ability_row: RowFields, attribute: int) -> None:
        modifiers = self._tables["modifiers"]
        is_generated = self._builders[ability_row["cost"]].is_generated
        for index in self._get_cost_rows(ability_row):
            if modifiers[index]["attribute"] == attribute and index not in self._modified_cost_rows:
                self._modified_cost_rows.add(index)
                last = Instruction(Opcode.MODIFY_COST, 0, is_generated, attribute)
                # A calculation's row objects are shared between effects, so replace the row.
                modifiers[index] = modifiers[index] | {
                    "amount": self._append_instruction(modifiers[index]["amount"], last)
                }

    def _link_values(self, index: int) -> list[_Number]:
        """Write the ability's rows of `ability_values`: those it defines, then those modified."""
        context, tables, name = self._context, self._tables, self._names[index]
        row = tables["abilities"][index]
        bindings = {
            binding["key"]: binding for binding in tables["bindings"][slice(*row["values"])]
        }
        modified_keys = sorted(
            key for kind, key in self._modified[index] if kind == AbilityProperty.VALUE
        )
        rows: list[RowFields] = []
        for key in dict.fromkeys([*bindings, *modified_keys]):
            label, binding = f"{name}.{self._value_names[-1 - key]}", bindings.get(key)
            term = binding["term"] if binding else context.terms.add_stored_term(f"value.{label}")
            rows.append(
                {
                    "amount": binding["amount"] if binding else ZERO,
                    "key": key,
                    "term": term,
                    "input_term": context.terms.add_stored_term(f"input.{label}"),
                    "is_defined": binding is not None,
                    "is_modified": key in modified_keys,
                }
            )
        row["values"] = tables.add_rows("ability_values", rows)
        if modified_keys:
            self._link_action_values(index, modified_keys)
        return [(AbilityProperty.VALUE, value["key"], ZERO, None, "") for value in rows]

    def _link_action_values(self, index: int, modified_keys: list[int]) -> None:
        """Modify the values that the ability's own actions supply."""
        tables, row = self._tables, self._tables["abilities"][index]
        action_ranges = [wait["actions"] for wait in tables["waits"][slice(*row["waits"])]]
        for action_range in (row["on_activate"], *action_ranges):
            for action in tables["actions"][slice(*action_range)]:
                if action["kind"] == ActionType.ACTIVATE:
                    continue  # the activated ability modifies them
                for binding in tables["bindings"][slice(*action["values"])]:
                    key = binding["key"]
                    # A value that is derived from the ability's own is already modified.
                    is_derived = any(
                        instruction.op == Opcode.LOAD_VARIABLE and instruction.operand == key
                        for instruction in tables["code"][slice(*binding["amount"].code)]
                    )
                    if key in modified_keys and not is_derived:
                        binding["amount"] = self._append_modify(
                            binding["amount"], index, (AbilityProperty.VALUE, key)
                        )

    def link_activate_actions(self) -> None:
        """Encode in each `activate` action's amount the values that it does not supply."""
        tables = self._tables
        for action in tables["actions"]:
            if action["kind"] != ActionType.ACTIVATE:
                continue
            ability = tables["abilities"][action["asset_index"]]
            values = tables["ability_values"][slice(*ability["values"])]
            if len(values) > MAX_INHERITED_VALUES:
                self._context.log.add_error(
                    "too-big",
                    ("abilities", self._names[action["asset_index"]], "values"),
                    f"an ability that an `activate` action starts has {len(values)} values "
                    f"(limit {MAX_INHERITED_VALUES})",
                    "Compute some of them in a calculation's `let`.",
                )
            elif values:
                keys = {binding["key"] for binding in tables["bindings"][slice(*action["values"])]}
                mask = sum(1 << bit for bit, value in enumerate(values) if value["key"] not in keys)
                action["amount"] = make_constant(2 * mask + 1)
