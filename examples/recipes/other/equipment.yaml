# Equipment
# An item is an infinite effect that replaces whatever is in its slot.
include: ../basics.yaml

effects:
  Sword:
    <<: &weapon {duration: infinite, tags: Slot.Weapon, remove_effects: Slot.Weapon}
    modifiers: {attribute: Power, add: 5}
  Maul:
    <<: *weapon
    modifiers: [{attribute: Power, add: 20}, {attribute: Speed, compound: 0.8}]
    grant_abilities: Slam
  Helmet:
    duration: infinite
    tags: Slot.Head
    remove_effects: Slot.Head
    modifiers: {attribute: Armor, add: 10}
abilities:
  Slam: {cooldown: 6, delivery: {shape: area, radius: 2, effects: Stun}}

scenarios:
  - name: a weapon replaces the last one, with its bonuses and abilities
    spawn: {hero: Hero}
    timeline:
      - at: 0
        do: [{actor: hero, apply: Maul}, {actor: hero, apply: Helmet}]
        expect: {hero: {attributes: {Power: 30, Speed: 8, Armor: 10}, granted: [Attack, Slam]}}
      - at: 0.25
        do: {actor: hero, apply: Sword}
        expect: {hero: {attributes: {Power: 15, Speed: 10, Armor: 10}, granted: [Attack]}}
      - at: 0.5
        do: {actor: hero, remove_tagged: Slot.Weapon}
        expect: {hero: {attributes: {Power: 10, Armor: 10}}}
      - at: 0.75
        do: [{actor: hero, apply: Sword}, {actor: hero, apply: Maul}, {actor: hero, apply: Helmet}]
        expect: {hero: {attributes: {Power: 30, Armor: 10}}}
