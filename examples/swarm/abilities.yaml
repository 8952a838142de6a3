abilities:
  Fireball:
    tags: [Ability.Spell.Fire]
    cost: {Mana: 40}
    cooldown: 1.5
    blocked_by: State.Stunned
    delivery: {shape: target, range: 20, effects: [Damage, Burn]}

  Sprint:
    cooldown: 6
    blocked_by: State.Stunned
    self_effects: [Haste]

  Strike:
    tags: [Ability.Melee]
    cooldown: 1
    blocked_by: State.Stunned
    delivery: {shape: target, effects: [Damage, Slow, Stun]}
