# Cast on hit
# Each attack that hits casts a spell, which pays its own cost and has its own cooldown.
include: ../basics.yaml

effects:
  CastOnHit:
    duration: infinite
    grant_abilities: Nova
    reactions: {dealt: Effect.Damage, when: ability.has("Skill.Attack"), do: {activate: Nova}}
abilities:
  Nova:
    tags: Skill.Spell
    cost: {Mana: 10}
    cooldown: 1
    blocked_by: State.Dead
    values: {Damage: 5}
    delivery: {shape: area, radius: 4, effects: Damage}

scenarios:
  - name: an attack casts the spell at most once in each cooldown, and other damage does not
    spawn: {hero: Hero, foe: Foe, nearby: {actor: Foe, position: [0, 3]}}
    timeline:
      - {at: 0, do: {actor: hero, apply: CastOnHit}}
      - {at: 0.25, do: {actor: hero, activate: Attack, target: foe}}
      - {at: 0.75, do: {actor: hero, activate: Attack, target: foe}}
      - {at: 2, do: {actor: foe, apply: Damage, source: hero, values: {Damage: 1}}}
      - at: 3
        expect:
          hero: {attributes: {Mana: 90}}
          foe: {attributes: {Health: 74}}
          nearby: {attributes: {Health: 95}}
      - {at: 3.25, do: {actor: hero, activate: Attack, target: foe}}
      - {at: 4, expect: {hero: {attributes: {Mana: 80}}, nearby: {attributes: {Health: 90}}}}
