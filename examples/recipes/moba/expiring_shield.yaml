# Expiring shield
# Each shield is a separate absorb pool. The one that expires first takes damage first.
include: ../basics.yaml

effects:
  Barrier: {duration: 3, absorb: {attribute: Health, amount: 30, effects: Effect.Damage}}

scenarios:
  - name: a shield absorbs damage and its remainder expires
    spawn: {hero: Hero}
    timeline:
      - {at: 0, do: {actor: hero, apply: Barrier}}
      - at: 1
        do: {actor: hero, apply: Damage, values: {Damage: 20}}
        expect: {hero: {absorb: {Health: 10}, attributes: {Health: 100}}}
      - at: 3
        do: {actor: hero, apply: Damage, values: {Damage: 20}}
        expect: {hero: {absorb: {Health: 0}, attributes: {Health: 80}}}
  - name: excess damage lowers health and removes the shield
    spawn: {hero: Hero}
    timeline:
      - at: 0
        do: [{actor: hero, apply: Barrier}, {actor: hero, apply: Damage, values: {Damage: 45}}]
        expect: {hero: {stacks: {Barrier: 0}, attributes: {Health: 85}}}
  - name: overlapping shields expire independently
    spawn: {hero: Hero}
    timeline:
      - {at: 0, do: {actor: hero, apply: Barrier}}
      - at: 2
        do: [{actor: hero, apply: Barrier}, {actor: hero, apply: Damage, values: {Damage: 20}}]
        expect: {hero: {absorb: {Health: 40}}}
      - {at: 3, expect: {hero: {absorb: {Health: 30}}}}
      - {at: 5, expect: {hero: {absorb: {Health: 0}, attributes: {Health: 100}}}}
