# The hero fights the other kinds in this order. In a priority, `time` is the foe's turn number.
actors:
  Hero:
    team: 1
    abilities: [Strike, Bash, Jab, Slam, Trip, Defend, Fortify, Toxin, Catalyst, Surge, Flex, Caltrops]
    effects: [TurnStart, VenomFang, SnakeSkin, SpikedShield, Whetstone, PhoenixFeather]
  Slime:
    team: 2
    attributes: {Health: 40, MaxHealth: 40}
    abilities: [Spit, Tackle]
    priorities:
      - {ability: Spit, when: time % 2 == 0, target: nearest}
      - {ability: Tackle, target: nearest}
  Knight:
    team: 2
    attributes: {Health: 65, MaxHealth: 65}
    abilities: [Guard, Sunder, Tackle]
    priorities:
      - {ability: Sunder, when: time % 3 == 1, target: nearest}
      - {ability: Tackle, when: time % 3 == 2, target: nearest}
      - {ability: Guard, target: nearest}
  Dragon:
    team: 2
    attributes: {Health: 120, MaxHealth: 120}
    abilities: [Roar, Inferno, Tackle]
    priorities:
      - {ability: Roar, when: time % 3 == 1, target: nearest}
      - {ability: Tackle, when: time % 3 == 2, target: nearest}
      - {ability: Inferno, target: nearest}

abilities:
  Tackle: {blocked_by: State.Dead, values: {Damage: 11}, delivery: {effects: Attack}}
  Inferno: {blocked_by: State.Dead, values: {Damage: 20}, delivery: {effects: Attack}}
  Spit: {blocked_by: State.Dead, values: {Damage: 4, Poison: 3}, delivery: {effects: [Attack, Envenom]}}
  Sunder:
    blocked_by: State.Dead
    values: {Damage: 9}
    delivery: {effects: [Attack, {effect: Vulnerable, stacks: 2}]}
  Guard: {blocked_by: State.Dead, values: {Damage: 6, Block: 12}, self_effects: Block, delivery: {effects: Attack}}
  Roar:
    blocked_by: State.Dead
    on_activate: {effect: Strength, stacks: 4}
    delivery: {effects: {effect: Weak, stacks: 2}}
