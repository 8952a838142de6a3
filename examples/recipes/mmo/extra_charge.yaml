# Talent that adds a charge
# `charges` of a cooldown defaults to 1, so the ability needs no support for the talent.
include: ../basics.yaml

effects:
  DoubleGuard:
    duration: infinite
    ability_modifiers: {abilities: Guard, property: charges, add: 1}
  Guarded: {duration: 2, stacking: {limit: 1}, modifiers: {attribute: Armor, add: 100}}
abilities:
  Guard: {cooldown: 10, self_effects: Guarded}

scenarios:
  - name: the talent allows a second use, and the charges recharge one at a time
    dt: 1
    spawn: {hero: Hero}
    timeline:
      - at: 0
        do:
          - {actor: hero, grant: Guard}
          - {actor: hero, activate: Guard}
          - {actor: hero, activate: Guard}
        expect: {hero: {activations: [{Guard: activated}, {Guard: cooldown}]}}
      - {at: 1, do: {actor: hero, apply: DoubleGuard}, expect: {hero: {cooldown: {Guard: 0}}}}
      - at: 2
        do: [{actor: hero, activate: Guard}, {actor: hero, activate: Guard}]
        expect: {hero: {activations: [{Guard: activated}, {Guard: cooldown}], cooldown: {Guard: 8}}}
      - at: 10
        do: [{actor: hero, activate: Guard}, {actor: hero, activate: Guard}]
        expect: {hero: {activations: [{Guard: activated}, {Guard: cooldown}]}}
