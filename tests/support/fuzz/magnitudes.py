"""Names shared by all random projects, and generators of tag queries and magnitudes over them."""

import random

ATTRIBUTES = ("Health", "MaxHealth", "Mana", "Power", "Armor", "Speed")
TAGS = ("A", "A.x", "A.y", "B", "B.x", "B.x.deep", "C", "D")
LABELS = ("Fx.Fire", "Fx.Ice", "Fx.Buff")
SKILLS = ("Skill.Spell", "Skill.Melee")
EVENTS = ("Event.One", "Event.Two", "Event.Three")
TIMES = (0.05, 0.1, 0.25, 0.3, 0.5, 1, 1.5)
SECTIONS = ("In", "Mid", "Out")
EFFECTS = tuple(f"E{index}" for index in range(16))
ABILITIES = tuple(f"Act{index}" for index in range(8))
MONTAGES = ("M0", "M1", "M2")
KINDS = ("K0", "K1", "K2")
OPERATORS = (
    *("abs({} - {}) / 9", "floor({} / 7) - ceil({} / 9)", "min({}, max(2, {}))", "{} / {}"),
    *("2 * (not {}) + ({} != 5)", "{} >= 10 and 2 or {} == 5", "1 + (4 < {} <= {})"),
)


class MagnitudeGenerator(random.Random):
    def __init__(self, seed, features):
        super().__init__(seed)
        self.features = features

    def roll_chance(self, chance, feature=None):
        return self.random() < chance and (feature is None or feature in self.features)

    def pick_subset(self, items, max_count=2):
        return self.sample(items, min(self.randint(1, max_count), len(items)))

    def pick_option(self, *options):
        """Call a random option. Each is (space-separated required features, factory)."""
        allowed = [
            factory for required, factory in options if set(required.split()) <= self.features
        ]
        return self.choice(allowed)()

    def generate_fields(self, **options):
        """Return a random subset of fields. Each option is (probability, feature, factory)."""
        return {
            key: factory()
            for key, (chance, required, factory) in options.items()
            if self.roll_chance(chance, required)
        }

    def pick_tag(self):
        return self.choice(TAGS)

    def pick_time(self):
        return self.choice(TIMES)

    def generate_query(self):
        return self.choice(
            [
                self.pick_tag(),
                {"none": self.pick_subset(TAGS)},
                {"any": [self.pick_tag(), {"none": [self.pick_tag()]}]},
            ]
        )

    def pick_attribute_reference(self):
        return f"{self.choice(['source', 'target'])}.{self.choice(ATTRIBUTES)}"

    def generate_formula(self, size, held=False):
        """Return a formula whose value is near `size` for any attribute values."""
        factor = self.pick_option(
            ("", lambda: "level"),
            ("", lambda: "1 + stacks / 2"),
            ("captures", lambda: f"{self.pick_attribute_reference()} / 20"),
            ("captures", lambda: f"sqrt({self.pick_attribute_reference()}.base) / 3"),
            ("captures", lambda: f'2 if {self.choice(["source", "target"])}.has("A") else 1'),
            ("captures", lambda: f'1 + target.stacks("{self.choice(EFFECTS)}")'),
            ("captures", lambda: "1 + distance / 10"),
            ("captures", lambda: f'target.remaining("{self.choice(EFFECTS)}")'),
            (
                "captures",
                lambda: self.choice(OPERATORS).format(
                    self.pick_attribute_reference(), self.pick_attribute_reference()
                ),
            ),
            ("random", lambda: "level" if held else "random() * 2"),
            ("", lambda: "level" if held else "1 + time % 2"),
        )
        return f"{size} * clamp({factor}, 0.5, 3)"

    def generate_magnitude(self, size, held=False, live=False):
        live = {"live": True} if live and self.roll_chance(0.5, "live") else {}
        return self.pick_option(
            *[("", lambda: size)] * 4,
            ("levels", lambda: {"levels": [size, size * 2]}),
            ("levels", lambda: {"curve": {1: size, 4: size * 1.5}}),
            ("callers", lambda: {"caller": "Amount", "default": size}),
            (
                "captures",
                lambda: {
                    "formula": f"{size} * clamp({self.pick_attribute_reference()} / 9, 1, 2)",
                    **live,
                },
            ),
            ("", lambda: self.generate_formula(size, held)),
            *[("", lambda: {"formula": f"{size} * min(1 + elapsed, 2)", **live})] * len(live),
            ("", lambda: self.generate_formula(size, held)),
        )
