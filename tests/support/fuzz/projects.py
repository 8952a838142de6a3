"""Seeded random projects that cover every feature. `fuzz.requests` drives them.

    catalog = generate_catalog(7, excluded_features={"casters", "spawns"})

An effect applies only later effects, and anything that can close a loop has a cooldown, so the
state stays small. The feature `loops` adds chains that only the follow-up limits stop.
"""

import random

import prowess
from tests.support.fuzz.builds import add_builds
from tests.support.fuzz.magnitudes import (
    ABILITIES,
    ATTRIBUTES,
    EFFECTS,
    EVENTS,
    KINDS,
    LABELS,
    MONTAGES,
    SECTIONS,
    SKILLS,
    TAGS,
    MagnitudeGenerator,
)
from tests.support.fuzz.procs import add_procs
from tests.support.fuzz.terrain import add_terrain_keys

FEATURES = frozenset(
    """derived states levels callers captures live random periods stacking conditions immunity
    grants cues calculations groups follow_ups to_others events reactions pushes spawns loops
    costs cooldowns waits triggers input montages deliveries searches projectiles chains casters
    priorities terrain builds procs""".split()
)


def add_sequences(project, seed):
    """Repeat some priorities as an opener and a sequence, from a random stream of their own."""
    generator = random.Random(f"sequences {seed}")
    for kind in project["actors"].values():
        names = [priority["ability"] for priority in kind.get("priorities", ())]
        if names and generator.random() < 0.7:
            kind["opener"] = generator.choices(names, k=2)
            sequence = {
                "sequence": generator.choices(names, k=3),
                "strict": generator.random() < 0.5,
            }
            kind["priorities"].insert(0, sequence)


def generate_project(seed, excluded_features=()):
    """Return a project dict that uses no feature in `excluded_features`."""
    unknown = set(excluded_features) - FEATURES
    if unknown:
        raise ValueError(f"Unknown features {sorted(unknown)}; expected names from FEATURES.")
    features = FEATURES - set(excluded_features)
    project = _ProjectGenerator(seed, features).generate_project()
    if "builds" in features:
        add_builds(project, seed, features)
    if "procs" in features:
        add_procs(project, seed, features)
    if features >= {"priorities", "builds"}:
        add_sequences(project, seed)
    return (
        add_terrain_keys(project, seed)
        if features >= {"terrain", "searches", "random"}
        else project
    )


def generate_catalog(seed, excluded_features=(), **options):
    return prowess.load(generate_project(seed, excluded_features), **options)


def _adapt_to_period(amount):
    """In a periodic modifier, `elapsed` is valid, and only `source` can be live."""
    if isinstance(amount, str):
        return amount.replace("time % 2", "elapsed")
    if isinstance(amount, dict) and "source" not in amount.get("formula", "source"):
        return {"formula": amount["formula"]}
    return amount


class _ProjectGenerator(MagnitudeGenerator):
    def generate_modifier(self, held, has_duration):
        operation = self.choice(["add"] * 4 + ["multiply", "divide", "compound", "override"])
        size = {"add": self.choice([-7, -3, 2, 5.5]), "override": 20}.get(operation)
        amount = self.generate_magnitude(size or self.choice([0.5, 0.9, 1.25]), held, has_duration)
        if has_duration and not held:
            amount = _adapt_to_period(amount)
        if self.roll_chance(0.08, "captures"):
            amount = {"capture": self.pick_attribute_reference(), "coefficient": 0.1, "post_add": 1}
            amount |= {"live": True} if has_duration and self.roll_chance(0.5, "live") else {}
        elif self.roll_chance(0.03, "callers"):
            amount = {"caller": "Amount"}
        return {"attribute": self.choice(ATTRIBUTES), operation: amount} | self.generate_fields(
            source_tags=(0.08, "conditions", self.generate_query),
            target_tags=(0.08, "conditions", self.generate_query),
            group=(0.3 * held, "groups", lambda: "best"),
        )

    def generate_action(self, effects, has_duration=False):
        """Return an action that is valid in effects, reactions and abilities."""
        effect = self.choice(effects)
        action = self.pick_option(
            *[("", lambda: {"effect": effect})] * 4,
            ("", lambda: {"apply": effect}),
            ("callers", lambda: {"effect": effect, "values": {"Amount": self.generate_formula(2)}}),
            (
                "events",
                lambda: {"send": self.choice(EVENTS), "magnitude": self.generate_magnitude(2)},
            ),
            ("", lambda: {"remove": self.choice(self.duration_effects), "stacks": 1}),
            ("", lambda: {"remove_tagged": self.choice(LABELS), "count": self.randint(1, 2)}),
            ("cooldowns", lambda: {"cooldown": ABILITIES[0], "add": self.choice([-0.2, 0.2])}),
            ("cooldowns", lambda: {"cooldown": self.choice(SKILLS), "reset": True}),
            ("", lambda: {"cancel": self.choice(ABILITIES + SKILLS)}),
            ("cooldowns", lambda: {"activate": ABILITIES[1]}),
        )
        if self.roll_chance(0.3, "to_others"):
            action["to"] = self.choice(["source", "source", "source", "target", "owner"])
        if self.roll_chance(0.07, "searches") and "deliveries" in self.features:
            action = {
                "deliver": self.generate_delivery(effects, ["area", "nearest", "arc", "projectile"])
            }
        elif self.roll_chance(0.05, "spawns"):
            spawn_location = self.choice(["self", "point", "target"])
            action = {"spawn": "Minion", "at": spawn_location, "lifetime": self.pick_time()}
        elif self.roll_chance(0.02, "spawns"):
            action = {"despawn": True, "when": "target.Health < 20"}
        elif has_duration and self.roll_chance(0.1):
            action = {"remove": "self"}
        return action | self.generate_fields(
            when=(0.15, None, lambda: f"{self.generate_formula(1)} > 0.9")
        )

    def generate_actions(self, effects, has_duration=False):
        filters = dict.fromkeys(
            ("source_tags", "target_tags"), (0.07, "conditions", self.generate_query)
        )
        count = self.choice([1, 1, 2])
        return [
            self.generate_action(effects, has_duration) | self.generate_fields(**filters)
            for _ in range(count)
        ]

    def generate_follow_ups(self, effects, has_duration, calculates):
        """Return `on_execute` actions, which can read the execution's terms and gained states."""
        readings = [
            "hop < 2",
            *["hit > 8"] * calculates,
            *['gained("State.Dead")'] * self.has_death_state,
        ]
        when = self.generate_fields(when=(0.4, None, lambda: self.choice(readings)))
        return [action | when for action in self.generate_actions(effects, has_duration)]

    def generate_reaction(self, effects):
        trigger_kind = self.pick_option(
            ("", lambda: "incoming"),
            ("", lambda: "received"),
            ("to_others", lambda: "dealt"),
            ("events", lambda: "event"),
        )
        reaction = {trigger_kind: self.choice(EVENTS if trigger_kind == "event" else LABELS)}
        return {**reaction, "do": self.generate_actions(effects, True)} | self.generate_fields(
            cooldown=(1 if trigger_kind in ("event", "incoming") else 0.3, None, self.pick_time),
            chance=(0.2, "random", lambda: 0.6),
            when=(0.15, None, lambda: f"{self.generate_formula(1)} > 0.9"),
            block=(0.5 * (trigger_kind == "incoming"), None, lambda: True),
        )

    def generate_stacking(self, later_effects, timed, periodic):
        limit = self.generate_fields(limit=(0.8, None, lambda: self.randint(1, 3)))
        overflow_policy = self.choice([{}, {"deny": True}, {"clear": True}])
        return {"by": self.choice(["target", "source"]), **limit} | self.generate_fields(
            duration=(timed, None, lambda: self.choice(["refresh", "keep", "extend"])),
            expiry=(timed, None, lambda: self.choice(["clear", "remove_one", "refresh"])),
            period=(periodic, None, lambda: self.choice(["keep", "reset"])),
            overflow=(
                0.5 * bool(limit and later_effects),
                "follow_ups",
                lambda: {"effects": self.pick_subset(later_effects, 1), **overflow_policy},
            ),
        )

    def generate_effect(self, name):
        later_effects, has_duration = (
            EFFECTS[EFFECTS.index(name) + 1 :],
            name in self.duration_effects,
        )
        timed = has_duration and self.roll_chance(0.8)
        periodic = has_duration and self.roll_chance(0.4, "periods")
        executes, has_later_effects = periodic or not has_duration, bool(later_effects)
        calculates = self.roll_chance(0.3 * executes, "calculations")
        modifiers = [
            self.generate_modifier(not executes, has_duration) for _ in range(self.randint(1, 3))
        ]
        grant = {"ability": self.choice(ABILITIES)}
        grant["on_removal"] = self.choice(["cancel", "finish", "keep"])
        grant |= self.generate_fields(level=(0.3, "levels", lambda: 2))
        # At level 3, the last formula produces a duration of 0.
        lengths = [self.generate_magnitude(self.pick_time())] * 7 + ["0.6 - 0.2 * level"]
        return {"modifiers": modifiers, "tags": self.pick_subset(LABELS, 1)} | self.generate_fields(
            duration=(has_duration, None, lambda: self.choice(lengths) if timed else "infinite"),
            period=(periodic, None, lambda: self.generate_magnitude(self.choice([0.1, 0.25, 0.5]))),
            execute_on_apply=(0.4 * periodic, None, lambda: True),
            calculation=(calculates, None, lambda: "Strike"),
            grant_tags=(0.6 * has_duration, None, lambda: self.pick_subset(TAGS)),
            grant_abilities=(0.2 * has_duration, "grants", lambda: [grant]),
            require=(0.1, "conditions", self.generate_query),
            require_source=(0.07, "conditions", self.generate_query),
            chance=(0.1, "random", lambda: 0.7),
            ongoing=(0.2 * has_duration, "conditions", self.generate_query),
            inhibited_by=(0.2 * has_duration, "conditions", self.pick_tag),
            remove_when=(0.1 * has_duration, "conditions", self.pick_tag),
            remove_effects=(0.12, None, lambda: self.choice(LABELS + TAGS)),
            immune_to=(0.08 * timed, "immunity", lambda: self.choice(LABELS + TAGS)),
            stacking=(
                (0.5 if timed else 1) * has_duration,
                "stacking",
                lambda: self.generate_stacking(later_effects, timed, periodic),
            ),
            conditional=(
                0.3 * has_later_effects,
                "follow_ups",
                lambda: self.generate_actions(later_effects),
            ),
            on_execute=(
                0.25 * executes * has_later_effects,
                "follow_ups",
                lambda: self.generate_follow_ups(later_effects, has_duration, calculates),
            ),
            on_expire=(
                0.3 * timed * has_later_effects,
                "follow_ups",
                lambda: self.generate_actions(later_effects),
            ),
            reactions=(
                0.3 * has_duration * has_later_effects,
                "reactions",
                lambda: [self.generate_reaction(later_effects)],
            ),
            push=(0.15 * timed, "pushes", lambda: {"distance": self.choice([-1, 2])}),
            cues=(0.4, "cues", lambda: [f"Cue.{name}"]),
        )

    def generate_delivery(self, effects, shapes):
        needs = {"target": "", "projectile": "projectiles"}
        shape = self.pick_option(
            *[
                (needs.get(shape_name, "searches"), lambda shape_name=shape_name: shape_name)
                for shape_name in shapes
            ]
        )
        max_distance = self.generate_magnitude(self.choice([2, 3]))
        sizes = {
            "target": self.choice([{}, {"range": 12}]),
            "area": {"radius": max_distance, "count": 3},
            "arc": {"radius": max_distance, "angle": self.choice([60, 200]), "count": 2},
            "nearest": {"range": max_distance, "count": self.randint(1, 2)},
            "projectile": {"speed": self.choice([6, 40]), "range": 8, "radius": 0.4},
        }[shape]
        projectile_chance = 0.3 * (shape == "projectile")
        fan = {"count": 3, "spread": 40} if self.roll_chance(projectile_chance) else {}
        return {
            "shape": shape,
            "effects": self.pick_subset(effects),
            **sizes,
            **fan,
        } | self.generate_fields(
            affects=(0.4, None, lambda: self.choice(["enemies", "allies", "all"])),
            include_self=(0.2 * (shape != "target"), None, lambda: True),
            center=(0.3 * (shape == "area" and "target" in shapes), None, lambda: "target"),
            hit_required_tags=(0.1, "conditions", self.generate_query),
            hit_ignored_tags=(0.1, "conditions", self.pick_tag),
            pierce=(projectile_chance, None, lambda: 2),
            homing=(projectile_chance, None, lambda: True),
            blast=(projectile_chance, None, lambda: 1.0),
            hops=(0.4 * (sizes.get("count") == 1), "chains", lambda: self.randint(1, 3)),
        )

    def generate_wait(self, ability):
        has_montage = "montages" in ability
        kinds = [
            *[("", lambda: {"delay": self.generate_magnitude(self.pick_time())})] * 3,
            ("", lambda: {f"tag_{self.choice(['present', 'absent'])}": self.pick_tag()}),
            ("", lambda: {f"tag_{self.choice(['added', 'removed'])}": self.pick_tag()}),
            ("", lambda: {f"attribute_{self.choice(['above', 'below'])}": {"Health": 60}}),
            ("events", lambda: {"event": self.choice(EVENTS)}),
            ("", lambda: {"effect_applied": self.choice(["any", *EFFECTS[:4]])}),
            ("input", lambda: {self.choice(["input_held", "input_double_tap"]): self.pick_time()}),
            ("input", lambda: {self.choice(["input_pressed", "input_released"]): True}),
            *[("", lambda: {"montage_done": True})] * has_montage,
        ]
        wait = self.pick_option(*kinds)
        link = {"section": self.choice(SECTIONS), "next": self.choice([*SECTIONS, "end"])}
        ability_actions = ["end", "cancel", *["commit"] * 3 * ("commit" in ability)]
        ability_actions += ["deliver"] * 2 * ("delivery" in ability)
        ability_actions += [
            "stop_montage",
            {"jump": self.choice(SECTIONS)},
            {"link": link},
        ] * has_montage
        wait["do"] = [
            self.choice([self.choice(ability_actions), self.generate_action(EFFECTS)]) for _ in "12"
        ]
        # A repeating wait that its own actions trigger would double them in every frame.
        is_self_triggering = "effect_applied" in wait or "event" in wait
        wait["do"] = wait["do"][: 1 if is_self_triggering else 2]
        return wait | self.generate_fields(
            repeat=(0.3 * ("effect_applied" not in wait), None, lambda: True),
            require=(0.15, "conditions", self.generate_query),
            buffer=(0.4 * ("input_pressed" in wait), None, self.pick_time),
        )

    def generate_trigger(self):
        return self.pick_option(
            ("events", lambda: {"event": self.choice(EVENTS)}),
            ("", lambda: {self.choice(["tag_added", "tag_present"]): self.pick_tag()}),
        )

    def generate_ability(self, name):
        cooldown = {"duration": self.generate_magnitude(self.pick_time())} | self.generate_fields(
            charges=(0.3, None, lambda: 2), tags=(0.3, None, lambda: ["Cooling"])
        )
        has_cooldown = name in ABILITIES[:2] or self.roll_chance(0.7)
        shapes = ["target", "area", "arc", "nearest", "projectile"]
        ability = {"tags": [SKILLS[ABILITIES.index(name) % 2]]} | self.generate_fields(
            cost=(
                0.4,
                "costs",
                lambda: self.choice([{"Mana": self.generate_magnitude(2)}] * 3 + ["Toll"]),
            ),
            cooldown=(has_cooldown, "cooldowns", lambda: cooldown),
            require=(0.1, "conditions", self.generate_query),
            blocked_by=(0.15, "conditions", self.pick_tag),
            cancelled_by=(0.15, "conditions", self.pick_tag),
            require_target=(0.07, "conditions", self.generate_query),
            cancel_abilities=(0.15, None, lambda: self.choice(SKILLS)),
            block_abilities=(0.1, None, lambda: self.choice(SKILLS)),
            owned_tags=(0.4, None, lambda: self.pick_subset(TAGS)),
            self_effects=(0.4, None, lambda: self.pick_subset(EFFECTS)),
            while_active=(0.3, None, lambda: self.pick_subset(self.duration_effects)),
            instancing=(0.25, None, lambda: "per_execution"),
            commit=(0.2, None, lambda: "explicit"),
            values=(0.2, "callers", lambda: {"Amount": self.generate_formula(3)}),
            on_activate=(0.2, "follow_ups", lambda: [{"effect": self.choice(EFFECTS)}]),
            montages=(0.5, "montages", lambda: self.pick_subset(MONTAGES)),
            delivery=(0.6, "deliveries", lambda: self.generate_delivery(EFFECTS, shapes)),
        )
        if "montages" in ability:
            ability |= self.generate_fields(
                stop_montage_on_end=(0.2, None, lambda: False),
                root_motion_scale=(0.2, None, lambda: 2),
            )
        if "montages" in ability and "events" in self.features:
            window = {"notify": "Window", "event": EVENTS[1], "end_event": EVENTS[2]}
            ability["montage_events"] = self.pick_subset(
                [{"notify": "Hit", "event": EVENTS[0]}, window]
            )
            ability |= self.generate_fields(
                montage_ended_event=(0.3, None, lambda: self.choice(EVENTS))
            )
        if self.roll_chance(0.7, "waits"):
            waits = [self.generate_wait(ability) for _ in range(self.randint(1, 3))]
            ability["waits"] = [*waits, {"delay": self.choice([0.5, 2]), "do": "end"}]
            if any(key.startswith("input") for wait in waits for key in wait):
                ability["input"] = self.choice(["fire", "jump"])
        elif "instancing" not in ability and self.roll_chance(0.3):
            ability["stay_active"] = True
        if "cooldown" in ability and "commit" not in ability and self.roll_chance(0.4, "triggers"):
            ability["triggers"] = [self.generate_trigger() for _ in range(self.randint(1, 2))]
        return ability

    def generate_montage(self):
        def generate_clip(name):
            end = [0.5, self.uniform(-1, 1), 0, self.uniform(0, 2), self.uniform(-1, 1)]
            motion = {"root_motion": [[0, 0, 0, 0, 0], end]} if self.roll_chance(0.7) else {}
            return {"name": name, "length": 0.5, **motion}

        def generate_link():
            return self.generate_fields(next=(0.35, None, lambda: self.choice([*SECTIONS, "end"])))

        starts = [0, *sorted(self.sample([0.1, 0.25, 0.5, 0.6, 0.75], 2))]
        sections = [
            {"name": name, "at": at, **generate_link()}
            for name, at in zip(SECTIONS, starts, strict=True)
        ]
        if self.roll_chance(0.2):
            sections[1] = {"name": SECTIONS[1], "at": starts[2]}  # of no length
        start_time, end_time = sorted(self.sample([0, 0.1, 0.25, 0.5, 0.8, 1], 2))
        window = {"name": "Window", "from": start_time, "to": end_time}
        return {
            "slot": self.choice(["Upper", "Full", "Face"]),
            "rate": self.generate_magnitude(self.choice([1, 1, 0.7, 2])),
            "blend_in": self.choice([0, 0.1]),
            "blend_out": self.choice([0, 0.2]),
            "clips": [generate_clip("first"), generate_clip("second")],
            "sections": sections,
            "notifies": [
                {"name": "Hit", "at": at} for at in self.pick_subset([0, 0.25, 0.4, 0.5, 1], 3)
            ],
            "notify_states": [
                window | self.generate_fields(grant_tags=(0.5, None, lambda: [self.pick_tag()]))
            ],
        }

    def generate_caster(self, name, abilities):
        searches = "range" in abilities[name].get("delivery", {}) and "searches" in self.features
        scored = {self.choice(["lowest", "highest"]): "target.Health"}
        aims = ["aim", "aim", "self", *["nearest", "nearest", scored] * searches]
        caster = {"ability": name, "target": self.choice(aims)}
        conditions = [
            "source.Health > 30",
            "source.Mana < 45",
            "distance < 6",
            "target.Health < 90",
        ]
        return caster | self.generate_fields(when=(0.3, None, lambda: self.choice(conditions)))

    def generate_kind(self, abilities):
        granted = self.sample(ABILITIES, 5)
        # An ability without a cooldown would activate again in every frame.
        rate_limited = [
            name
            for name in granted
            if "cooldown" in abilities[name] and "commit" not in abilities[name]
        ]

        def generate_timed_or_input_caster():
            name = self.choice(granted)
            return self.generate_caster(name, abilities) | self.pick_option(
                ("", lambda: {"every": self.choice([0.3, 1])}),
                ("input", lambda: {"input": "fire"}),
                *[("", lambda: {"auto": True}), ("input", lambda: {"held": "jump"})]
                * (name in rate_limited),
            )

        return {"abilities": {name: self.randint(1, 2) for name in granted}} | self.generate_fields(
            attributes=(0.5, None, lambda: {"Power": self.randint(1, 30)}),
            tags=(0.5, None, lambda: self.pick_subset(TAGS)),
            effects=(0.5, None, lambda: self.pick_subset(EFFECTS)),
            team=(0.8, None, lambda: self.randint(1, 2)),
            radius=(0.5, None, lambda: 0.5),
            casters=(
                0.6,
                "casters",
                lambda: [generate_timed_or_input_caster() for _ in range(self.randint(1, 2))],
            ),
            priorities=(
                0.3 * bool(rate_limited),
                "priorities",
                lambda: [
                    self.generate_caster(name, abilities) for name in self.pick_subset(rate_limited)
                ],
            ),
        )

    def generate_minion(self):
        """Return a summoned kind. It has no effect that could spawn more actors."""
        bite = {"abilities": ["Bite"], "casters": [{"ability": "Bite", "every": 0.3}]}
        return self.generate_fields(effects=(0.5, None, lambda: [EFFECTS[-1]])) | (
            bite if self.roll_chance(0.5, "casters") else {}
        )

    def generate_attributes(self):
        stats = {
            "Health": {"base": 100, "min": 0, "max": "MaxHealth"},
            "MaxHealth": {"base": 100, "min": 1},
            "Mana": {"base": 50, "min": 0, "max": 80},
            **{"Power": 10, "Armor": 5, "Speed": {"base": 4, "min": -50, "max": 50}},
        }
        if "derived" in self.features:
            stats["Might"] = {"derived": "Power * 2 + Health / 10", "max": "MaxHealth"}
        # With the padding, several attributes share a bit of the active modifier mask.
        padding = {f"Spare{index}": 0 for index in range(15 * self.roll_chance(0.15))}
        return {"Stats": {"Health": stats["Health"]} | padding | stats}

    def generate_states(self):
        effect = self.choice(self.duration_effects)
        conditions = ["target.Mana < 30", "target.Power.base > 12", 'target.has("B")']
        conditions += [f'target.stacks("{effect}")', f'target.remaining("{effect}") > 0.2']
        conditions += ["target.Might > 31"] * ("derived" in self.features)
        return {
            "State.Dead": {"when": "target.Health <= 0", "untargetable": True},
            self.choice(TAGS[:-1]): {"when": self.choice(conditions)},
        } | self.generate_fields(D=(0.3, None, lambda: {"untargetable": True}))

    def generate_fixed_effects(self):
        cost_magnitude = self.choice([{"caller": "Amount"}, "-target.Mana / 20"])
        cost_magnitude = cost_magnitude if {"callers", "captures"} <= self.features else -1
        echo_action = {
            "effect": "Echo",
            "to": "source" if "to_others" in self.features else "target",
        }
        echo = {"modifiers": [{"attribute": "Mana", "add": 1}], "conditional": [echo_action]}
        effects = {"Toll": {"modifiers": [{"attribute": "Mana", "add": cost_magnitude}]}}
        return effects | self.generate_fields(Echo=(1, "loops", lambda: echo))

    def generate_project(self):
        self.duration_effects = [
            name for name in EFFECTS if name == EFFECTS[0] or self.roll_chance(0.65)
        ]
        self.has_death_state = self.roll_chance(0.6, "states")
        effects = {name: self.generate_effect(name) for name in EFFECTS}
        abilities = {name: self.generate_ability(name) for name in ABILITIES}
        abilities["Bite"] = {"on_activate": [{"effect": EFFECTS[-1]}]}
        if "to_others" in self.features:
            abilities["Bite"]["on_activate"][0]["to"] = "owner"
        hit = "clamp(source.Power, 0, 40)" if "captures" in self.features else "level * 4"
        strike = {
            "let": {"hit": hit, "soaked": "clamp(target.Armor, 0, hit)"},
            "modifiers": [{"attribute": "Health", "add": "soaked - hit"}],
        }
        # With the padding, a tag's descendants span several words of `tag_bits`.
        padding = [
            f"{tag}.spare{index}"
            for index in range(45 * self.roll_chance(0.15))
            for tag in ("A", "B.x")
        ]
        project = {
            "attribute_sets": self.generate_attributes(),
            "tags": [*TAGS, *LABELS, *SKILLS, *EVENTS, *padding],
            "buttons": ["fire", "jump"],
            "values": ["Amount"],
            "effects": effects | self.generate_fixed_effects(),
            "abilities": abilities,
            "actors": {name: self.generate_kind(abilities) for name in KINDS}
            | {"Minion": self.generate_minion()},
        }
        return project | self.generate_fields(
            calculations=(1, "calculations", lambda: {"Strike": strike}),
            states=(self.has_death_state, None, self.generate_states),
            montages=(1, "montages", lambda: {name: self.generate_montage() for name in MONTAGES}),
            slot_groups=(1, "montages", lambda: {"Body": ["Upper", "Full"]}),
        )
