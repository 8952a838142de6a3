# Parry
# For a short time, the next hit is blocked and stuns the attacker.
include: ../basics.yaml

effects:
  Parrying:
    duration: 0.5
    reactions:
      incoming: Effect.Damage
      block: true
      do: [{effect: Stun, to: source}, {remove: self}]
abilities:
  Parry: {cooldown: 2, self_effects: Parrying}

scenarios:
  - name: a timely parry stops one blow and stuns its attacker
    spawn: {hero: Hero, first: Foe, second: Foe}
    timeline:
      - {at: 0, do: [{actor: hero, grant: Parry}, {actor: hero, activate: Parry}]}
      - at: 0.25
        do:
          - {actor: first, activate: Attack, target: hero}
          - {actor: second, activate: Attack, target: hero}
        expect:
          hero: {attributes: {Health: 90}}
          first: {has: State.Stunned}
          second: {lacks: State.Stunned}
  - name: an early parry does nothing
    spawn: {hero: Hero, foe: Foe}
    timeline:
      - {at: 0, do: [{actor: hero, grant: Parry}, {actor: hero, activate: Parry}]}
      - at: 0.5
        do: {actor: foe, activate: Attack, target: hero}
        expect: {hero: {attributes: {Health: 90}}, foe: {lacks: State.Stunned}}
