# Spell shield
# Blocks one spell, with every other effect of the same hit, and is consumed.
include: ../basics.yaml

effects:
  SpellShield:
    duration: 10
    reactions: {incoming: Effect.Spell, block: true, do: {remove: self}}
  SpellDamage: {tags: [Effect.Spell, Effect.Damage], calculation: Damage}
abilities:
  Thunderclap:
    values: {Damage: 25}
    delivery: {range: 10, effects: [SpellDamage, Stun]}

scenarios:
  - name: a spell shield lets attacks through and blocks all of one spell
    spawn: {hero: Hero, foe: Foe}
    timeline:
      - {at: 0, do: [{actor: hero, apply: SpellShield}, {actor: foe, grant: Thunderclap}]}
      - at: 0.25
        do: {actor: foe, activate: Attack, target: hero}
        expect: {hero: {attributes: {Health: 90}, stacks: {SpellShield: 1}}}
      - at: 0.5
        do: {actor: foe, activate: Thunderclap, target: hero}
        expect:
          hero:
            attributes: {Health: 90}
            lacks: State.Stunned
            stacks: {SpellShield: 0}
            refused: [{SpellDamage: blocked}]
      - at: 0.75
        do: {actor: foe, activate: Thunderclap, target: hero}
        expect: {hero: {attributes: {Health: 65}, has: State.Stunned}}
