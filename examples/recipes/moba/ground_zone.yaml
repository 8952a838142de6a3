# Ground zone
# An untargetable actor that burns enemies around it. With `credit: owner`, its hits are the caster's.
include: [../basics.yaml, lifesteal.yaml]

states:
  State.Intangible: {untargetable: true}
effects:
  Smoulder:
    duration: infinite
    period: 0.5
    on_execute: {deliver: {shape: area, radius: 3, effects: Damage}}
abilities:
  Firepit:
    on_activate:
      {spawn: Flames, at: point, lifetime: 2, credit: owner, values: {Damage: source.Power / 2}}
actors:
  Flames: {tags: State.Intangible, effects: Smoulder}

scenarios:
  - name: a zone burns enemies while they stand in it, until it goes out
    spawn:
      hero: Hero
      ally: {actor: Hero, position: [0, 9]}
      stays: {actor: Foe, position: [1, 10]}
      leaves: {actor: Foe, position: [-1, 10]}
    timeline:
      - at: 0
        do: [{actor: hero, grant: Firepit}, {actor: hero, activate: Firepit, point: [0, 10]}]
      - {at: 0.5, expect: {stays: {attributes: {Health: 95}}, leaves: {attributes: {Health: 95}}}}
      - {at: 0.75, do: {actor: leaves, move_to: [-5, 10]}}
      - at: 4
        expect:
          stays: {attributes: {Health: 85}}
          leaves: {attributes: {Health: 95}}
          ally: {attributes: {Health: 100}}
  - name: a zone's damage triggers the caster's lifesteal
    spawn: {hero: {actor: Hero, attributes: {Health: 50}}, foe: {actor: Foe, position: [0, 10]}}
    timeline:
      - at: 0
        do:
          - {actor: hero, apply: Lifesteal}
          - {actor: hero, grant: Firepit}
          - {actor: hero, activate: Firepit, point: [0, 10]}
      - {at: 4, expect: {hero: {attributes: {Health: 53}}, foe: {attributes: {Health: 85}}}}
