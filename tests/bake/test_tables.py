"""Tests of the baked catalog tables against the layout's documentation."""

import itertools
import math
import operator
import pickle
import random
import subprocess
import sys
from types import SimpleNamespace

import pytest

from prowess.bake import UnknownName, load
from prowess.kernel.layout.enums import (
    COOLDOWN_RESET_SECONDS,
    FLICKS_PER_SECOND,
    NONE,
    QUERY_TRUE,
    ActionTarget,
    ActionType,
    MontageEventType,
    Opcode,
    StackExpiryPolicy,
)
from tests.support.paths import CONFORMANCE_FILES

STATS = {"Stats": {"Health": 100, "Power": 10, "Armor": 0}}


def bake_assets(**assets):
    return load({"attribute_sets": STATS, **assets})


def get_rows(catalog, table, index_range):
    return catalog.tables[table][index_range["start"] : index_range["stop"]]


def get_row_by_name(catalog, table, name):
    return catalog.tables[table][getattr(catalog, table).id(name)]


def get_term_names(catalog, index_range):
    return {catalog.term_names[term] for term in get_rows(catalog, "ids", index_range)}


UNARY = {
    Opcode.NEGATE: operator.neg,
    Opcode.NOT: operator.not_,
    Opcode.ABS: abs,
    Opcode.FLOOR: math.floor,
}
BINARY = {
    Opcode.ADD: operator.add,
    Opcode.SUBTRACT: operator.sub,
    Opcode.MULTIPLY: operator.mul,
    Opcode.MIN: min,
    Opcode.MAX: max,
    Opcode.LESS: operator.lt,
    Opcode.GREATER_EQUAL: operator.ge,
    Opcode.NOT_EQUAL: operator.ne,
    Opcode.AND: lambda a, b: a and b,
    Opcode.OR: lambda a, b: a or b,
}


def evaluate_bytecode(catalog, magnitude, term_values):
    stack = [magnitude["constant"]]
    for op, operand, _, number in get_rows(catalog, "code", magnitude["code"]).tolist():
        if op in (Opcode.LOAD_VARIABLE, Opcode.READ):
            stack.append(term_values[catalog.term_names[operand]])
        elif op == Opcode.NUMBER:
            stack.append(number)
        elif op in UNARY:
            stack[-1] = UNARY[op](stack[-1])
        elif op == Opcode.SELECT:
            stack[-3:] = [stack[-2] if stack[-3] else stack[-1]]
        elif op == Opcode.CHAIN:
            stack[-3:] = [stack[-3] and BINARY[operand](stack[-2], stack[-1]), stack[-1]]
        elif op == Opcode.DROP:
            stack.pop()
        else:
            stack[-2:] = [BINARY[op](*stack[-2:])]
    return stack[-1]


def make_random_formula(rng, depth):
    if depth == 0:
        return rng.choice(["0", "2", "1.5", "source.Power", "target.Armor"])
    template = rng.choice(
        "@ + @;@ - @;@ * @;-@;not @;@ and @ and @;@ or @;@ if @ else @;@ < @;@ < @ >= @ != @;"
        "min(@, @, @);max(@, @);abs(@);floor(@);clamp(@, @, @)".split(";")
    )
    parts = [make_random_formula(rng, rng.randrange(depth)) for _ in range(template.count("@"))]
    return "(" + template.replace("@", "{}").format(*parts) + ")"


def test_formula_bytecode_matches_python_evaluation():
    rng = random.Random(1)
    formulas = [make_random_formula(rng, 4) for _ in range(400)]
    catalog = bake_assets(effects={str(i): {"chance": text} for i, text in enumerate(formulas)})
    names = {
        "source": SimpleNamespace(Power=3.0),
        "target": SimpleNamespace(Armor=-1.25),
        "floor": math.floor,
        "clamp": lambda x, low, high: max(min(x, high), low),
    }
    for text, effect in zip(formulas, catalog.tables["effects"], strict=True):
        baked = evaluate_bytecode(
            catalog, effect["chance"], {"source.Power": 3.0, "target.Armor": -1.25}
        )
        assert baked == eval(text, names), text


def make_random_query(rng, depth):
    if depth == 0:
        return rng.choice(["A", "A.B", "A.C", "AB"])
    parts = rng.sample(["all", "any", "none"], rng.randint(1, 3))
    return {
        part: [make_random_query(rng, rng.randrange(depth)) for _ in range(rng.randrange(3))]
        for part in parts
    }


def evaluate_query_reference(query, owned_tags):
    if isinstance(query, str):
        return any(f"{tag}.".startswith(f"{query}.") for tag in owned_tags)
    combiners = {"all": all, "any": any, "none": lambda results: not any(results)}
    return all(
        combiners[part](evaluate_query_reference(item, owned_tags) for item in items)
        for part, items in query.items()
    )


def test_query_steps_match_reference_evaluation():
    rng = random.Random(2)
    queries = [make_random_query(rng, 3) for _ in range(200)]
    catalog = bake_assets(effects={str(i): {"require": query} for i, query in enumerate(queries)})
    stops = catalog.tables["tags"]["stop"]
    for owned_tags in itertools.combinations(["A", "A.B", "A.C", "AB"], 2):
        ids = [catalog.tags.id(tag) for tag in owned_tags]
        for query, step in zip(queries, catalog.tables["effects"]["require"], strict=True):
            while step >= 0:
                tag, if_owned, if_not = catalog.tables["query_steps"][step].tolist()
                step = (
                    if_owned if any(tag <= tag_index < stops[tag] for tag_index in ids) else if_not
                )
            assert (step == QUERY_TRUE) == evaluate_query_reference(query, owned_tags), (
                query,
                owned_tags,
            )


def test_tags_are_indexed_depth_first_with_subscriber_flags():
    ward = {"duration": 1, "inhibited_by": "S", "reactions": {"event": "E", "do": "despawn"}}
    catalog = bake_assets(
        tags=["S.A", "S-x", "E.Child", "W.Child"],
        effects={"Ward": ward},
        abilities={"Listen": {"triggers": [{"event": "W"}, {"tag_added": "S"}]}},
    )
    assert catalog.tags == ("E", "E.Child", "S", "S.A", "S-x", "W", "W.Child")
    tags_by_flag = {
        flag: list(itertools.compress(catalog.tags, catalog.tables["tags"][flag]))
        for flag in ("is_watched", "has_triggers", "has_listeners")
    }
    assert tags_by_flag == {
        "is_watched": ["S", "S.A"],
        "has_triggers": ["S"],
        "has_listeners": ["E", "E.Child", "W"],
    }


def test_attributes_and_modifiers_follow_dependency_order():
    stats = {"Health": {"max": "Cap"}, "Cap": {"derived": "Grit * 10"}, "Grit": 1}
    entries = [{"attribute": "Health", "add": 1}, {"attribute": "Grit", "add": 1}]
    catalog = load({"attribute_sets": {"S": stats}, "effects": {"Both": {"modifiers": entries}}})
    assert catalog.tables["attributes"]["dependency_order"].tolist() == [2, 1, 0]
    grit = get_row_by_name(catalog, "attributes", "Grit")
    assert get_rows(catalog, "ids", grit["dependents"]).tolist() == [1, 0]
    assert catalog.tables["modifiers"]["attribute"].tolist() == [2, 0]


def test_effect_inherits_source_terms_of_follow_ups():
    catalog = bake_assets(
        effects={
            "Fuse": {"duration": 1, "on_expire": ["Bang"]},
            "Bang": {"conditional": {"deliver": {"shape": "area", "radius": 2, "effects": "Hit"}}},
            "Hit": {"chance": "source.Power - target.Armor", "on_execute": ["Fuse"]},
            "Independent": {"conditional": {"apply": "Hit"}},
        }
    )
    fuse, independent = (
        get_row_by_name(catalog, "effects", "Fuse"),
        get_row_by_name(catalog, "effects", "Independent"),
    )
    assert get_term_names(catalog, fuse["source_terms"]) == {"source.Power", "<team>"}
    assert get_term_names(catalog, fuse["target_terms"]) == set()
    assert get_term_names(catalog, independent["source_terms"]) == set()


def test_held_modifier_stores_target_terms_and_amount():
    modifiers = [
        {"attribute": "Power", "add": "target.Armor"},
        {"attribute": "Power", "add": {"capture": "source.Armor", "live": True}},
        {"attribute": "Power", "add": "1 + 2"},
    ]
    catalog = bake_assets(effects={"Aura": {"duration": "infinite", "modifiers": modifiers}})
    aura = get_row_by_name(catalog, "effects", "Aura")
    expected_terms = {"target.Armor", "live source.Armor", "amount.Aura.0", "amount.Aura.1"}
    assert get_term_names(catalog, aura["stored_terms"]) == expected_terms
    assert get_term_names(catalog, aura["live_terms"]) == {"live source.Armor"}


def test_calculation_sorts_lets_and_requires_caller_values_without_default():
    let = {"late": "early + caller.Need", "early": {"caller": "Unused", "default": 1}}
    follow_up = {"event": "Done", "magnitude": "late + caller.Maybe"}
    catalog = bake_assets(
        calculations={"Sum": {"let": let}},
        effects={"Hit": {"calculation": "Sum", "on_execute": follow_up}},
    )
    hit = get_row_by_name(catalog, "effects", "Hit")
    lets = get_rows(catalog, "bindings", hit["lets"])["term"]
    assert [catalog.let_names[term] for term in lets] == ["early", "late"]
    assert [catalog.values[-1 - key] for key in get_rows(catalog, "ids", hit["required_keys"])] == [
        "Need"
    ]


def test_ability_cost_and_cooldown_generate_effects():
    cooldown = {"duration": 2, "tags": "Cooldown.Dash", "charges": 3}
    catalog = bake_assets(
        abilities={"Dash": {"cost": {"Power": "source.Armor"}, "cooldown": cooldown}}
    )
    dash = get_row_by_name(catalog, "abilities", "Dash")
    assert catalog.effects[dash["cost"]] == "Dash.cost"
    assert (
        evaluate_bytecode(catalog, catalog.tables["modifiers"][0]["amount"], {"target.Armor": 4})
        == -4
    )
    cooldown_effect = catalog.tables["effects"][dash["cooldown"]]
    assert cooldown_effect[["stack_limit", "charges", "expiry"]].tolist() == (
        3,
        3,
        StackExpiryPolicy.REMOVE_ONE,
    )


def test_action_target_depends_on_action_context():
    entries = [{"despawn": True, "to": "source"}, {"despawn": True, "to": "target"}]
    reactions = [{"dealt": "T", "do": entries}, {"received": "T", "do": entries}]
    catalog = bake_assets(
        effects={"E": {"duration": 1, "conditional": entries, "reactions": reactions}},
        abilities={"A": {"on_activate": entries}},
    )
    assert catalog.tables["actions"]["to"].reshape(4, 2).tolist() == [
        [ActionTarget.SOURCE, ActionTarget.SELF],
        [ActionTarget.SELF, ActionTarget.SOURCE],
        [ActionTarget.SOURCE, ActionTarget.SELF],
        [ActionTarget.SOURCE, ActionTarget.TARGET],
    ]


def test_cooldown_action_resolves_abilities_by_tag():
    abilities = {
        "Bolt": {"tags": "Spell.Fire", "cooldown": 1},
        "Free": {"tags": "Spell"},
        "Kick": {"cooldown": 1},
    }
    reset = {"conditional": {"cooldown": "Spell", "reset": True}}
    catalog = bake_assets(abilities=abilities, effects={"Reset": reset})
    (action,) = catalog.tables["actions"]
    assert (action["kind"], action["amount"]["constant"]) == (
        ActionType.COOLDOWN,
        COOLDOWN_RESET_SECONDS,
    )
    assert [catalog.effects[i] for i in get_rows(catalog, "ids", action["ids"])] == [
        "Bolt.cooldown"
    ]


def test_delivery_is_chained_unless_its_effects_start_a_chain():
    chain = {"shape": "nearest", "range": 5, "hops": 3}
    chaining_effect = {"conditional": {"deliver": {**chain, "effects": "Again"}}}
    catalog = bake_assets(
        effects={"Plain": {}, "Again": chaining_effect},
        abilities={"Zap": {"delivery": {**chain, "effects": "Plain"}}},
    )
    is_chained = dict(
        zip(catalog.delivery_names, catalog.tables["deliveries"]["is_chained"], strict=True)
    )
    assert is_chained == {
        "effects.Again.conditional.0.deliver": False,
        "abilities.Zap.delivery": True,
    }


def test_montage_bakes_sections_markers_and_poses():
    montage = {
        "clips": [{"length": 1}, {"length": 0.05, "root_motion": [[0] * 5, [0.05, 0, 0, 3, 0]]}],
        "sections": [{"name": "Out", "at": 0.5, "next": "In"}, {"name": "In", "at": 0.25}],
        "notifies": [{"name": "Hit", "at": 0.5}],
        "notify_states": [{"name": "Open", "from": 0.1, "to": 0.5}],
    }
    link = {"delay": 1, "do": {"link": {"section": "Out", "next": "end"}}}
    catalog = bake_assets(
        montages={"Cut": montage, "Other": {"clips": [{"length": 1}]}},
        abilities={"Cut": {"montages": ["Other", "Cut"], "waits": link}},
    )
    tables = catalog.tables
    assert tables["montages"][0]["length"] == round(1.05 * FLICKS_PER_SECOND)
    assert catalog.section_names == (None, "In", "Out", None)
    assert tables["sections"]["next"].tolist() == [1, 2, 1, NONE]
    assert tables["markers"]["event_type"].tolist() == [
        MontageEventType.NOTIFY_BEGIN,
        MontageEventType.NOTIFY_END,
        MontageEventType.NOTIFY,
    ]
    assert tables["poses"]["z"].tolist() == pytest.approx([0, 2, 3])
    assert get_rows(catalog, "ids", tables["actions"][0]["ids"]).tolist() == [NONE, NONE, 2, NONE]
    assert catalog.wait_descriptions == ("delay 1",)


def test_catalog_selection_includes_dependencies():
    catalog = load(
        {
            "attribute_sets": {"Used": {"Health": 1}, "Unused": {"Luck": 1}},
            "effects": {
                "Hit": {"modifiers": {"attribute": "Health", "add": 1}, "conditional": "Grant"},
                "Grant": {"duration": 1, "grant_abilities": "Granted"},
                "Unfinished": {"calculation": "Nowhere"},
            },
            "abilities": {
                "Strike": {"self_effects": "Hit"},
                "Granted": {},
                "Own": {},
                "Unused": {},
            },
            "actors": {"Hero": {"abilities": ["Own"]}},
            "catalog": {"abilities": ["Strike"]},
        }
    )
    assert catalog.attributes == ("Health",)
    assert catalog.effects == ("Hit", "Grant")
    assert catalog.abilities == ("Strike", "Granted", "Own")


def test_names_id_unknown_name_raises_with_suggestion():
    with pytest.raises(UnknownName) as exception_info:
        bake_assets().attributes.id("helth")
    assert isinstance(exception_info.value, KeyError)
    assert isinstance(exception_info.value, ValueError)
    unpickled = pickle.loads(pickle.dumps(exception_info.value))
    assert str(unpickled) == "No attribute is named 'helth'. Did you mean 'Health'?"


def test_tables_are_read_only_and_fingerprint_covers_values_and_names():
    catalog = bake_assets(effects={"A": {"duration": 1}})
    with pytest.raises(ValueError, match="read-only"):
        catalog.tables["effects"]["stack_limit"] = 1
    others = [
        bake_assets(effects={"A": {"duration": 2}}),
        bake_assets(effects={"B": {"duration": 1}}),
    ]
    assert len({baked.fingerprint for baked in [catalog, *others]}) == 3


def test_load_in_subprocess_has_same_fingerprint_and_does_not_import_numba():
    files = sorted(map(str, CONFORMANCE_FILES))
    script = (
        "import sys; from prowess.bake import load; "
        "print(*(load(f).fingerprint for f in sys.argv[1:]), 'numba' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", script, *files], text=True)
    assert files
    assert output.split() == [*(load(file).fingerprint for file in files), "False"]


@pytest.mark.parametrize("name", ["น้ำ", "µ", "Ｈｐ", "e\u0301"])  # noqa: RUF001
def test_formula_preserves_names_that_nfkc_would_change(name):
    stats = {"S": {"Health": 1, name: 1}}
    hit = {"modifiers": [{"attribute": "Health", "add": f"caller.{name} * source.{name}"}]}
    assert name in load({"attribute_sets": stats, "effects": {"Hit": hit}}).values

    calculation = {"let": {name: 2}, "modifiers": [{"attribute": "Health", "add": f"-{name}"}]}
    assert not load({"attribute_sets": stats, "calculations": {"C": calculation}}).report.problems
