"""A card battler for the terminal: python examples/cards/main.py [--seed N]

The YAML files hold the rules. This file shuffles the cards, reads commands and prints the state.
"""

import argparse
import random
from pathlib import Path

import prowess

STATUSES = ("Strength", "Thorns", "Poison", "Vulnerable", "Weak")
RELICS = ("VenomFang", "SnakeSkin", "SpikedShield", "Whetstone", "PhoenixFeather")
PROMPT = "Card number, (e)nd turn, (h)elp or (q)uit > "
HELP = """\
Defeat each foe in order. Every turn gives you new Energy and a new hand.
A card shows its Energy cost, its numbers and, after "->", what it would do to the foe.
That includes your relics. "Next" is what the foe does if you end the turn now.

  Block           Absorbs damage, except Poison, until its holder's next turn
  Poison          Removes 1 Health per stack at the start of its holder's turn
  Vulnerable      Its holder takes more attack damage
  Weak            Its holder deals less attack damage
                  (these three lose a stack at the start of their holder's turn)
  Strength        Adds to attack damage
  Thorns          Damages attackers

  VenomFang       Your attacks add Poison
  SnakeSkin       Adding Poison gives you Block
  SpikedShield    Gaining Block damages the foe
  Whetstone       Your attack cards have more Damage
  PhoenixFeather  Prevents your death once"""


def read_stats(actor):
    stats = {"Health": actor["Health"], "Block": actor.absorb("Health")}
    return stats | {status: actor.stacks(status) for status in STATUSES}


def compute_changes(actor, previous_stats):
    return {name: value - previous_stats[name] for name, value in read_stats(actor).items()}


def format_changes(changes):
    return ", ".join(f"{change:+g} {name}" for name, change in changes.items() if change)


def format_actor(actor):
    stats = read_stats(actor)
    health = f"{stats.pop('Health'):g}/{actor['MaxHealth']:g} Health"
    statuses = [f"{value:g} {name}" for name, value in stats.items() if value]
    return f"{actor.kind:<7}" + ", ".join([health, *statuses])


def format_card(card, hero, foe):
    description, preview = hero.describe(card, target=foe), hero.preview(card, target=foe)
    text = ", ".join(f"{value:g} {name}" for name, value in description.values.items())
    result = format_changes(preview.changes | preview.stacks)
    suffix = "(not enough Energy)" if not preview else f"-> {result}" if result else ""
    return f"{card:<9}[{description.cost.get('Energy', 0):g}] {text:<24}{suffix}".rstrip()


class Game:
    def __init__(self, seed):
        self.world = prowess.World(prowess.load(Path(__file__).parent), clock="per_actor")
        self.world.record_trace = True
        self.random = random.Random(seed)
        self.hero, self.foe = self.world.spawn("Hero"), None
        self.hand, self.draw_pile, self.discard_pile = [], [], list(self.hero.abilities)

    def is_fight_over(self):
        return self.hero.has("State.Dead") or self.foe.has("State.Dead")

    def draw_cards(self):
        for _ in range(int(self.hero["Draw"])):
            if not self.draw_pile:
                self.draw_pile, self.discard_pile = self.discard_pile, []
                self.random.shuffle(self.draw_pile)
            if self.draw_pile:
                self.hand.append(self.draw_pile.pop())
        self.hero.now.set_base("Draw", 0)

    def run_action(self, action):
        """Run `action`, which must end with a frame, and return the lines that report it."""
        previous_stats = [(actor, read_stats(actor)) for actor in (self.hero, self.foe)]
        action()
        results = self.world.results
        lines = [
            f"{row.actor.kind} uses {row.ability}."
            for row in results.activations
            if row.outcome == "activated"
        ]
        if reactions := [row.effect for row in results.trace if row.kind == "reacted"]:
            lines.append(f"  Triggered: {' > '.join(reactions)}")
        for actor, stats in previous_stats:
            if changes := format_changes(compute_changes(actor, stats)):
                lines.append(f"  {actor.kind}: {changes}")
        return lines

    def predict_foe_turn(self):
        """Run the foe's turn and roll it back, so that the displayed intent is exact."""
        snapshot = self.world.snapshot()
        stats = read_stats(self.hero)
        self.foe.advance(1)
        moves = [
            row.ability for row in self.world.results.activations if row.outcome == "activated"
        ]
        changes = format_changes(compute_changes(self.hero, stats))
        if self.hero.has("State.Dead"):
            changes += ", LETHAL"
        elif any(row.effect == "PhoenixFeather" for row in self.world.results.trace):
            changes += ", uses up PhoenixFeather"
        self.world.restore(snapshot)
        if not moves:
            return "dies before it acts"
        return f"{moves[0]} (you: {changes or 'no change'})"

    def print_state(self):
        relics = ", ".join(relic for relic in RELICS if self.hero.stacks(relic))
        print(f"\n{format_actor(self.foe)}\n       Next: {self.predict_foe_turn()}")
        print(f"{format_actor(self.hero)}\n       Relics: {relics}")
        print(f"Energy {self.hero['Energy']:g}")
        for number, card in enumerate(self.hand, 1):
            print(f"  {number}. {format_card(card, self.hero, self.foe)}")

    def play_card(self, index):
        card = self.hand[index]

        def activate_card():
            self.hero.now.activate(card, target=self.foe)
            self.world.step(0)

        print(*self.run_action(activate_card), sep="\n")
        del self.hand[index]
        self.draw_cards()
        self.discard_pile.append(card)  # After the draw, so that a card never draws itself.

    def read_card_index(self):
        """Return the index of a playable card in `hand`, or None to end the turn."""
        indices = {str(index + 1): index for index in range(len(self.hand))}
        while True:
            match command := input(PROMPT).strip().lower():
                case "e" | "end":
                    return None
                case "q" | "quit":
                    raise EOFError
                case "h" | "help" | "?":
                    print(HELP)
                case _ if command not in indices:
                    numbers = f"a card number from 1 to {len(indices)}, " if indices else ""
                    print(f"Expected {numbers}e, h or q, but got {command!r}.")
                case _ if self.hero.can_activate(self.hand[indices[command]], self.foe):
                    return indices[command]
                case _:
                    print(f"Not enough Energy for {self.hand[indices[command]]}.")

    def start_turn(self, actor):
        print(f"\n--- {actor.kind}'s turn ---")
        for line in self.run_action(lambda: actor.advance(1)):
            print(line)

    def run_hero_turn(self):
        self.start_turn(self.hero)
        self.draw_cards()
        while not self.is_fight_over():
            self.print_state()
            if (index := self.read_card_index()) is None:
                break
            self.play_card(index)
        self.discard_pile += self.hand
        self.hand = []

    def run_fights(self):
        foe_kinds = [kind for kind in self.world.catalog.kinds if kind != self.hero.kind]
        for number, kind in enumerate(foe_kinds, 1):
            self.foe = self.world.spawn(kind)
            print(f"\n=== Fight {number} of {len(foe_kinds)}: {kind} ===")
            while not self.is_fight_over():
                self.run_hero_turn()
                if not self.is_fight_over():
                    self.start_turn(self.foe)
            if self.hero.has("State.Dead"):
                return f"The {kind} defeats you. You lose."
            print(f"The {kind} is defeated.")
            self.foe.despawn()
        return "You win!"


def main():
    parser = argparse.ArgumentParser(description="A card battler for the terminal.")
    parser.add_argument("--seed", type=int, help="the seed of the shuffle; random by default")
    game = Game(parser.parse_args().seed)
    print(HELP)
    try:
        print(f"\n{game.run_fights()}")
    except EOFError, KeyboardInterrupt:
        print("\nYou quit.")


if __name__ == "__main__":
    main()
