# Thorns
# Reflects half of each hit. A reaction never fires in its own proc chain, so thorns never loop.
include: ../basics.yaml

effects:
  Thorns:
    duration: infinite
    reactions:
      received: Effect.Damage
      do: {effect: Damage, to: source, values: {Damage: hit / 2}}

scenarios:
  - name: thorns return half of a hit once, even to an attacker with thorns
    spawn: {hero: Hero, foe: {actor: Foe, attributes: {Power: 30}}}
    timeline:
      - {at: 0, do: [{actor: hero, apply: Thorns}, {actor: foe, apply: Thorns}]}
      - at: 0.25
        do: {actor: foe, activate: Attack, target: hero}
        expect: {hero: {attributes: {Health: 70}}, foe: {attributes: {Health: 85}}}
      - {at: 1, expect: {hero: {attributes: {Health: 70}}, foe: {attributes: {Health: 85}}}}
