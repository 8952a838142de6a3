# The swarm, in which each fighter also has ten ability modifiers, three procs and a shield.
attribute_sets:
  Combat:
    Health: {base: 1000, min: 0, max: MaxHealth}
    MaxHealth: 1000
    Mana: {base: 100, min: 0, max: 100}
    Speed: 5
    Power: 10
    Armor: 0

actors:
  Fighter: {abilities: [Strike], effects: [Talents, Gems, Procs, Shield]}

effects:
  Regen:
    duration: infinite
    period: 0.5
    modifiers: [{attribute: Mana, add: 5}, {attribute: Health, add: 4}]
  Damage:
    tags: Effect.Damage
    modifiers: [{attribute: Health, add: -caller.Damage}]
  Burn:
    duration: 3
    period: 0.5
    modifiers: [{attribute: Health, add: -1}]
    grant_tags: [State.Burning]
    stacking: {by: target, limit: 3, period: keep}
  Slow:
    duration: 0.75
    modifiers: [{attribute: Speed, multiply: 0.7}]
    grant_tags: [State.Slowed]

  # The cooldown stays at one second, so that strikes are as frequent as in the swarm.
  Talents:
    duration: infinite
    ability_modifiers:
      - {abilities: Skill.Attack, property: cooldown, multiply: 0.75}
      - {abilities: Strike, property: cooldown, multiply: 0.75}
      - {abilities: Skill.Attack, property: cost, multiply: 0.8}
      - {abilities: Skill.Attack, property: values.Damage, add: 2}
      - {abilities: Skill.Attack, property: values.Damage, multiply: 1.25}
  Gems:
    duration: infinite
    ability_modifiers:
      - {abilities: Strike, property: cost.Mana, add: 2}
      - {abilities: Strike, property: values.Damage, compound: 1.2}
      - {abilities: Strike, property: values.Damage, multiply: 1.25}
      - {abilities: Skill.Attack, property: range, add: 2}
      - {abilities: Skill.Attack, property: range, multiply: 1.5}
  Procs:
    duration: infinite
    reactions:
      - {dealt: Effect.Damage, do: Leech}
      - {received: Effect.Damage, chance: 0.25, do: {effect: Thorns, to: source}}
      - {activated: Skill.Attack, chance: 0.25, do: Clarity}
  Shield: {duration: infinite, absorb: {attribute: Health, amount: 100000, effects: Effect.Damage}}
  Leech: {modifiers: {attribute: Health, add: 1}}
  Thorns: {modifiers: {attribute: Health, add: -2}}
  Clarity: {modifiers: {attribute: Mana, add: 2}}

abilities:
  Strike:
    tags: Skill.Attack
    cost: {Mana: 10}
    cooldown: {duration: 2, tags: [Cooldown.Strike]}
    blocked_by: State.Stunned
    values: {Damage: source.Power}
    delivery: {shape: target, range: 5, effects: [Damage, Burn, Slow]}
