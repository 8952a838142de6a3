# Support gems
# A gem is an infinite effect that modifies every ability with a tag. Gems combine in any order.
include: ../basics.yaml

effects:
  MultipleProjectiles:
    duration: infinite
    ability_modifiers:
      - {abilities: Skill.Projectile, property: count, add: 2}
      - {abilities: Skill.Projectile, property: spread, add: 90}
      - {abilities: Skill.Projectile, property: values.Damage, compound: 0.75}
      - {abilities: Skill.Projectile, property: cost, compound: 1.5}
  AddedStun:
    duration: infinite
    ability_modifiers:
      - {abilities: Skill.Projectile, add_effects: Stun}
      - {abilities: Skill.Projectile, property: cost, compound: 2}
abilities:
  Firebolt:
    tags: [Skill.Spell, Skill.Projectile]
    cost: {Mana: 10}
    values: {Damage: 20}
    delivery: {shape: projectile, speed: 40, range: 20, radius: 0.5, effects: Damage}

scenarios:
  - name: two gems change the count, damage, cost and effects of a spell
    spawn:
      hero: Hero
      ahead: {actor: Foe, position: [0, 5]}
      diagonal: {actor: Foe, position: [4, 4]}
    timeline:
      - at: 0
        do: [{actor: hero, grant: Firebolt}, {actor: hero, activate: Firebolt, point: [0, 5]}]
      - at: 1
        do: [{actor: hero, apply: MultipleProjectiles}, {actor: hero, apply: AddedStun}]
        expect:
          hero: {attributes: {Mana: 90}}
          ahead: {attributes: {Health: 80}, lacks: State.Stunned}
          diagonal: {attributes: {Health: 100}}
      - {at: 2, do: {actor: hero, activate: Firebolt, point: [0, 5]}}
      - at: 2.5
        expect:
          hero: {attributes: {Mana: 60}}
          ahead: {attributes: {Health: 65}, has: State.Stunned}
          diagonal: {attributes: {Health: 85}, has: State.Stunned}
