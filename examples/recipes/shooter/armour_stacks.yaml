# Armour stacks lost on hits
# Each plate adds armour, and each hit removes one plate.
include: ../basics.yaml

effects:
  Plate:
    duration: infinite
    stacking: {limit: 3}
    modifiers: {attribute: Armor, add: 50 * stacks}
    reactions: {received: Effect.Damage, do: {remove: self, stacks: 1}}

scenarios:
  - name: each hit is softened by the plates that it finds and takes one off
    spawn: {hero: Hero}
    timeline:
      - at: 0
        do: [{actor: hero, apply: Plate}, {actor: hero, apply: Plate}, {actor: hero, apply: Stun}]
        expect: {hero: {attributes: {Armor: 100}, stacks: {Plate: 2}}}
      - at: 0.25
        do: {actor: hero, apply: Damage, values: {Damage: 30}}
        expect: {hero: {attributes: {Health: 85, Armor: 50}, stacks: {Plate: 1}}}
      - at: 0.5
        do:
          - {actor: hero, apply: Damage, values: {Damage: 30}}
          - {actor: hero, apply: Damage, values: {Damage: 30}}
        expect: {hero: {attributes: {Health: 35, Armor: 0}, stacks: {Plate: 0}}}
  - name: a fourth plate adds nothing
    spawn: {hero: Hero}
    timeline:
      - {at: 0, do: [{actor: hero, apply: Plate}, {actor: hero, apply: Plate}]}
      - {at: 1, do: [{actor: hero, apply: Plate}, {actor: hero, apply: Plate}]}
      - {at: 9, expect: {hero: {attributes: {Armor: 150}}}}
