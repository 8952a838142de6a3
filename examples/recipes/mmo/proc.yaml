# Proc with an internal cooldown
# Each hit can trigger it, at most once in ten seconds.
include: ../basics.yaml

attribute_sets:
  Luck: {ProcChance: 0.25}
effects:
  Trinket:
    duration: infinite
    reactions: {dealt: Effect.Damage, chance: target.ProcChance, cooldown: 10, do: Surge}
  Surge: {duration: 4, modifiers: {attribute: Power, add: 5}}

scenarios:
  - name: a proc cannot repeat within its cooldown
    dt: 1
    spawn: {hero: {actor: Hero, attributes: {ProcChance: 1}}, foe: Foe}
    timeline:
      - {at: 0, do: {actor: hero, apply: Trinket}}
      - at: 1
        do: {actor: hero, activate: Attack, target: foe}
        expect: {hero: {attributes: {Power: 15}}}
      - at: 10
        do: {actor: hero, activate: Attack, target: foe}
        expect: {hero: {stacks: {Surge: 0}}}
      - at: 11
        do: {actor: hero, activate: Attack, target: foe}
        expect: {hero: {stacks: {Surge: 1}}}
  - name: a failed roll does not start the cooldown
    dt: 1
    spawn: {hero: {actor: Hero, attributes: {ProcChance: 0}}, foe: Foe}
    timeline:
      - {at: 0, do: {actor: hero, apply: Trinket}}
      - at: 1
        do: {actor: hero, activate: Attack, target: foe}
        expect: {hero: {stacks: {Surge: 0}}}
      - {at: 2, do: {actor: hero, set_base: {ProcChance: 1}}}
      - at: 3
        do: {actor: hero, activate: Attack, target: foe}
        expect: {hero: {stacks: {Surge: 1}}}
