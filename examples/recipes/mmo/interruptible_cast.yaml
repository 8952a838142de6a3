# Interruptible cast
# The ability commits only when the cast completes. A stun or a kick cancels it.
include: ../basics.yaml

effects:
  Kick: {conditional: {cancel: Ability.Cast}}
abilities:
  Pyroblast:
    tags: Ability.Cast
    commit: explicit
    cost: {Mana: 30}
    cooldown: 5
    cancelled_by: State.Stunned
    values: {Damage: 50}
    waits: {delay: 2, do: [commit, end]}
    delivery: {range: 30, effects: Damage}
actors:
  Mage: {team: 1, abilities: Pyroblast}

scenarios:
  - name: a cast pays and lands when it completes
    spawn: {hero: Mage, foe: Foe}
    timeline:
      - {at: 0, do: {actor: hero, activate: Pyroblast, target: foe}}
      - {at: 1.75, expect: {hero: {attributes: {Mana: 100}, running: Pyroblast}}}
      - {at: 2, expect: {hero: {attributes: {Mana: 70}, cooldown: {Pyroblast: 5}, running: []}}}
      - {at: 2.25, expect: {foe: {attributes: {Health: 50}}}}
  - name: a cast that is stunned or kicked costs nothing
    spawn: {stunned: Mage, kicked: Mage, foe: Foe}
    timeline:
      - at: 0
        do:
          - {actor: stunned, activate: Pyroblast, target: foe}
          - {actor: kicked, activate: Pyroblast, target: foe}
      - at: 1
        do: [{actor: stunned, apply: Stun, source: foe}, {actor: kicked, apply: Kick, source: foe}]
        expect: {stunned: {running: []}, kicked: {running: []}}
      - at: 1.25
        do: {actor: stunned, activate: Pyroblast, target: foe}
        expect: {stunned: {activations: [{Pyroblast: blocked}]}}
      - at: 3
        expect:
          stunned: {attributes: {Mana: 100}, cooldown: {Pyroblast: 0}}
          kicked: {attributes: {Mana: 100}}
          foe: {attributes: {Health: 100}}
