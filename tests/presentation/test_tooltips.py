import pytest

import prowess
from prowess.presentation import format_tooltip

RULES = """
attribute_sets: {Stats: {Health: 100, Mana: 50, Power: 10, Speed: 4}}
actors:
  Mage: {text: "Power {attributes.Power}", team: 1, abilities: {Fireball: 2}}
  Lich: {extends: Mage, attributes: {Power: 30}, team: 2}
abilities:
  Fireball:
    text: >-
      Level {level}: {cost.Mana} mana, {cooldown} s, {values.Damage} damage; burns for
      {effects.Fire.Burn.modifiers.Health|abs} over {effects.Fire.Burn.duration} s.
    cost: {Mana: 20}
    cooldown: 5
    values: {Damage: source.Power * level}
    delivery: {range: 20, effects: Fire.Burn}
calculations:
  Scorch:
    let: {tick: caller.Damage / 4}
    modifiers: {attribute: Health, add: -tick}
effects:
  Fire.Burn:
    text: "{let.tick} every {period} s"
    duration: 1 + level
    period: 0.5
    calculation: Scorch
  Gem:
    text: >-
      Rank {stacks}/{stack_limit}: {ability_modifiers.values.Damage|change:+.0%} damage,
      {abilities.Fireball.cooldown} s
    duration: infinite
    stacking: {limit: source.Power / 3}
    ability_modifiers:
      - {abilities: Fireball, add_effects: Affix}
      - {abilities: Fireball, property: values.Damage, multiply: 1 + 0.25 * stacks}
      - {abilities: Fireball, property: cooldown, compound: 0.8}
  Affix:
    text: "{modifiers.Speed:+} and {modifiers.Speed.2|change:%} speed, {modifiers.Mana} mana"
    duration: infinite
    modifiers:
      - {attribute: Speed, add: caller.Roll}
      - {attribute: Speed, multiply: 1 + 0.125 * level}
      - {attribute: Mana, add: source.Power}
  Fireball: {text: an effect, chance: random()}
  Plain: {}
"""


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    directory = tmp_path_factory.mktemp("tooltips")
    (directory / "rules.yaml").write_text(RULES)
    prowess.save_catalog(prowess.load(directory), directory / "rules.catalog")
    return prowess.load(directory / "rules.catalog")


def test_format_tooltip_for_ability_matches_what_it_does(world):
    mage, lich = world.spawn("Mage"), world.spawn("Lich")
    mage.now.apply("Gem", stacks=2)
    expected = "Level 2: 20 mana, 4 s, 30 damage; burns for 7.5 over 3 s."
    assert format_tooltip(mage, "Fireball") == expected
    mage.now.activate("Fireball", target=lich)
    assert (mage.cooldown("Fireball"), lich.remaining("Fire.Burn")) == (4, 3)
    world.step(0.5)
    assert lich["Health"] == 92.5
    assert format_tooltip(lich, "Fire.Burn") == "7.5 every 0.5 s"
    assert format_tooltip(lich, "Fireball", level=1).endswith("burns for 7.5 over 2 s.")


def test_format_tooltip_for_talent_defaults_to_held_stacks(world):
    mage = world.spawn("Mage")
    assert format_tooltip(mage, "Gem") == "Rank 1/3: +25% damage, 5 s"
    mage.now.apply("Gem", stacks=2)
    assert format_tooltip(mage, "Gem") == "Rank 2/3: +50% damage, 4 s"
    assert format_tooltip(mage, "Gem", stacks=3) == "Rank 3/3: +75% damage, 4 s"


def test_format_tooltip_for_affix_uses_values_then_held_instance(world):
    mage, lich = world.spawn("Mage"), world.spawn("Lich")
    assert format_tooltip(mage, "Affix") == "? and 12.5% speed, 10 mana"
    assert format_tooltip(mage, "Affix", values={"Roll": 1 / 3}).startswith("+0.33 and")
    mage.now.apply("Affix", source=lich, level=2, values={"Roll": -2})
    assert format_tooltip(mage, "Affix") == "-2 and 25% speed, 30 mana"
    assert mage.describe_effect("Affix", new=True)["modifiers.Mana"] == 10


def test_format_tooltip_by_asset_type_selects_text(world):
    lich = world.spawn("Lich")
    assert format_tooltip(lich, "Lich") == "Power 30"
    assert format_tooltip(lich, "Fireball", asset_type="effects") == "an effect"
    assert format_tooltip(lich, "Plain") == ""
    with pytest.raises(prowess.UnknownName, match="Fireball"):
        format_tooltip(lich, "Firebal")


def test_describe_effect_with_random_formula_changes_no_state(world):
    mage = world.spawn("Mage")
    checksum = world.checksum()
    assert mage.describe_effect("Fireball") == {"level": 1, "stacks": 1, "chance": 0.5}
    assert world.checksum() == checksum


def test_describe_effect_with_thousands_of_modifiers_returns_all():
    modifiers = [{"attribute": "Speed", "add": index} for index in range(3000)]
    project = {"attribute_sets": {"S": {"Speed": 0}}, "effects": {"Big": {"modifiers": modifiers}}}
    numbers = prowess.World(prowess.load(project)).spawn().describe_effect("Big")
    assert numbers["modifiers.Speed.3000"] == 2999


@pytest.mark.parametrize(
    ("number_format", "value", "expected"),
    [
        ("", 100, "100"),
        ("", -0.001, "0"),
        (":,", 1234567.891, "1,234,567.89"),
        (":+.1f", 2, "+2.0"),
        (":%", 1, "100%"),
        ("|change|abs:.0%", 0.7, "30%"),
    ],
)
def test_format_tooltip_with_format_rounds_number(number_format, value, expected):
    kind = {"text": "{{" + f"{{attributes.X{number_format}}}" + "}}"}
    catalog = prowess.load({"attribute_sets": {"S": {"X": value}}, "actors": {"A": kind}})
    assert format_tooltip(prowess.World(catalog).spawn("A"), "A") == "{" + expected + "}"


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("{cooldwn}", "Did you mean 'cooldown'"),
        ("{range}", "'Dash' has no number named 'range'"),
        ("{}", "no number named ''"),
        ("{cooldown", "a brace is unmatched"),
        ("{cooldown:999999999}", "is not a number format"),
        ("{cooldown|neg}", "the filter 'neg'"),
        ("{cooldown!r}", "the filter '!r'"),
        ("{cooldown.__class__}", "no number named"),
        ("{attributes.Sped}", "Did you mean 'Speed'"),
        ("{effects.Hast.duration}", "Did you mean 'Haste'"),
        ("{effects.Haste.period}", "'Haste' has no number named 'period'"),
    ],
)
def test_bake_with_bad_placeholder_reports_file_and_line(tmp_path, text, expected_message):
    (tmp_path / "rules.yaml").write_text(
        "attribute_sets: {Stats: {Speed: 4}}\neffects: {Haste: {duration: 1}}\n"
        f"abilities:\n  Dash:\n    cooldown: 1\n    text: '{text}'\n"
    )
    (error,) = prowess.check(tmp_path)[1].errors
    assert (error.file, error.line) == (str(tmp_path / "rules.yaml"), 6)
    assert expected_message in str(error)
    actor = prowess.World(prowess.load(tmp_path, lenient=True)).spawn()
    assert format_tooltip(actor, "Dash") == ""
