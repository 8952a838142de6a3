# yaml-language-server: $schema=.schema.json
# Every .yaml file in this directory is part of the project. Split and name them as you like.

attribute_sets:
  Vitals:
    Health: {base: 100, min: 0, max: MaxHealth}
    MaxHealth: 100
    Mana: {base: 50, min: 0, max: 50}
  Combat:
    Power: 10
    Armor: 0

actors:
  Hero:
    team: 1
    attributes: {Power: 20}
    abilities: [Firebolt]
    effects: [ManaRegen]
  Goblin:
    team: 2
    attributes: {Armor: 25}
    abilities: [Stab]
