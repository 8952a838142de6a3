# Hasted ticks
# Each tick rereads the caster's haste to schedule the next, so more ticks fit the same duration.
include: ../basics.yaml

attribute_sets:
  Haste: {Haste: 1}
effects:
  Renew:
    duration: 4
    period: {formula: 1 / source.Haste, live: true}
    modifiers: {attribute: Health, add: 5}

scenarios:
  - name: double haste gives twice the ticks
    spawn:
      healer: {actor: Hero, attributes: {Haste: 2}}
      hero: {actor: Hero, attributes: {Health: 10}}
    timeline:
      - {at: 0, do: {actor: hero, apply: Renew, source: healer}}
      - {at: 4, expect: {hero: {attributes: {Health: 50}, stacks: {Renew: 0}}}}
  - name: haste gained midway quickens the ticks that are left
    spawn: {healer: Hero, hero: {actor: Hero, attributes: {Health: 10}}}
    timeline:
      - {at: 0, do: {actor: hero, apply: Renew, source: healer}}
      - {at: 1.5, do: {actor: healer, set_base: {Haste: 2}}}
      - {at: 2, expect: {hero: {attributes: {Health: 20}}}}
      - {at: 4, expect: {hero: {attributes: {Health: 40}}}}
