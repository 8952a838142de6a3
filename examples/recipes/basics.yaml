# Basics
# Shared by every recipe: health, damage reduced by armour, and a basic attack.

attribute_sets:
  Basics:
    Health: {base: 100, min: 0, max: MaxHealth, on_max_change: fill}
    MaxHealth: 100
    Mana: {base: 100, min: 0}
    Power: 10
    Armor: 0
    Speed: 10
states:
  State.Dead: {when: target.Health <= 0, untargetable: true}
calculations:
  Damage:
    let: {hit: caller.Damage * 100 / (100 + target.Armor)}
    modifiers: {attribute: Health, add: -hit}
effects:
  Damage: {tags: Effect.Damage, calculation: Damage}
  Heal: {modifiers: {attribute: Health, add: caller.Amount}}
  Stun: {duration: 1, tags: Debuff.Stun, grant_tags: State.Stunned}
abilities:
  Attack:
    tags: Skill.Attack
    blocked_by: [State.Stunned, State.Dead]
    values: {Damage: source.Power}
    delivery: {range: 2, affects: enemies, effects: Damage}
actors:
  Hero: {team: 1, abilities: Attack}
  Foe: {team: 2, abilities: Attack}

scenarios:
  - name: armour softens an attack, and the dead cannot be attacked
    spawn: {hero: Hero, foe: {actor: Foe, attributes: {Health: 8, Armor: 100}}}
    timeline:
      - at: 0
        do: {actor: hero, activate: Attack, target: foe}
        expect: {foe: {attributes: {Health: 3}, lacks: State.Dead}}
      - at: 0.25
        do: {actor: hero, activate: Attack, target: foe}
        expect: {foe: {attributes: {Health: 0}, has: State.Dead}}
      - at: 0.5
        do: {actor: hero, activate: Attack, target: foe}
        expect: {hero: {activations: [{Attack: target}]}}
