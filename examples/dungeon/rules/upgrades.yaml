# A player may apply any effect named Talent.* or Gem.*. Its `require` decides whether that succeeds.
states:
  State.CanLearn: {when: target.TalentPoints > 0}
  State.CanSocket: {when: target.FreeSockets > 0}

effects:
  SpendTalentPoint: {modifiers: {attribute: TalentPoints, add: -1}}

  Talent.Pyromancy:
    <<: &talent
      duration: infinite
      require: State.CanLearn
      stacking: {limit: 3, overflow: {deny: true}}
      conditional: SpendTalentPoint
    text: "Fire skills deal {ability_modifiers.values.Damage|change:+.0%} damage."
    ability_modifiers: {abilities: Skill.Fire, property: values.Damage, multiply: 1 + 0.2 * stacks}
  Talent.Quickening:
    <<: *talent
    text: "Cooldowns are {ability_modifiers.cooldown|change|abs:.0%} shorter."
    ability_modifiers: {abilities: [Skill, Dash], property: cooldown, compound: 1 - 0.12 * stacks}
  Talent.Winter:
    <<: *talent
    text: "Frost Nova deals {ability_modifiers.values.Damage|change:+.0%} damage."
    ability_modifiers: {abilities: Skill.Frost, property: values.Damage, multiply: 1 + 0.6 * stacks}
  Talent.Vigor:
    <<: *talent
    text: "{modifiers.MaxHealth:+} health and {modifiers.Armor:+} armor."
    modifiers: [{attribute: MaxHealth, add: 25 * stacks}, {attribute: Armor, add: 8 * stacks}]

  # Applying a socketed gem again overflows its stack, which removes it.
  Gem.Volley:
    <<: &gem
      duration: infinite
      stacking: {limit: 1, overflow: {clear: true}}
      modifiers: {attribute: FreeSockets, add: -1}
    text: >-
      Firebolt fires {ability_modifiers.count} more bolts, each with
      {ability_modifiers.values.Damage|change:+.0%} damage.
    require: {all: [Found.Volley], any: [State.CanSocket, Socketed.Volley]}
    grant_tags: Socketed.Volley
    ability_modifiers:
      - {abilities: Skill.Projectile, property: count, add: 2}
      - {abilities: Skill.Projectile, property: spread, add: 20}
      - {abilities: Skill.Projectile, property: values.Damage, compound: 0.55}
  Gem.Chain:
    <<: *gem
    text: >-
      Firebolt jumps to {ability_modifiers.hops} more enemies, with
      {ability_modifiers.values.Damage|change:+.0%} damage.
    require: {all: [Found.Chain], any: [State.CanSocket, Socketed.Chain]}
    grant_tags: Socketed.Chain
    ability_modifiers:
      - {abilities: Skill.Projectile, property: hops, add: 2}
      - {abilities: Skill.Projectile, property: values.Damage, compound: 0.85}
  Gem.Ignite:
    <<: *gem
    text: >-
      Firebolt and Frost Nova burn: {effects.Burn.modifiers.Health|abs} damage every
      {effects.Burn.period} s for {effects.Burn.duration} s.
    require: {all: [Found.Ignite], any: [State.CanSocket, Socketed.Ignite]}
    grant_tags: Socketed.Ignite
    ability_modifiers: {abilities: [Firebolt, Frost Nova], add_effects: Burn}
  Gem.Expanse:
    <<: *gem
    text: >-
      Area skills have {ability_modifiers.values.Radius|change:+.0%} radius and
      {ability_modifiers.cost|change:+.0%} cost.
    require: {all: [Found.Expanse], any: [State.CanSocket, Socketed.Expanse]}
    grant_tags: Socketed.Expanse
    ability_modifiers:
      - {abilities: Skill.Area, property: values.Radius, multiply: 1.4}
      - {abilities: Skill.Area, property: cost, compound: 0.7}
