# Channel
# Commits once, then ticks four times unless it is interrupted.
include: ../basics.yaml

abilities:
  Siphon:
    cost: {Mana: 20}
    cancelled_by: State.Stunned
    values: {Damage: source.Power}
    waits: [{delay: 0.5, repeat: true, do: deliver}, {delay: 2, do: end}]
    delivery: {range: 15, effects: Damage}

scenarios:
  - name: a channel ticks four times, the last as it ends
    spawn: {hero: Hero, foe: Foe}
    timeline:
      - {at: 0, do: [{actor: hero, grant: Siphon}, {actor: hero, activate: Siphon, target: foe}]}
      - {at: 0.75, expect: {foe: {attributes: {Health: 90}}}}
      - at: 4
        expect: {foe: {attributes: {Health: 60}}, hero: {attributes: {Mana: 80}, running: []}}
  - name: a stun breaks a channel
    spawn: {hero: Hero, foe: Foe}
    timeline:
      - {at: 0, do: [{actor: hero, grant: Siphon}, {actor: hero, activate: Siphon, target: foe}]}
      - {at: 1.25, do: {actor: hero, apply: Stun}, expect: {hero: {running: []}}}
      - {at: 4, expect: {foe: {attributes: {Health: 80}}}}
