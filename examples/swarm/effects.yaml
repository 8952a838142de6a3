effects:
  Damage:
    modifiers:
      - attribute: Health
        add: -source.Power * 100 / (100 + target.Armor)

  Burn:
    duration: 3
    period: 0.5
    modifiers: [{attribute: Health, add: -1 * stacks}]
    grant_tags: [State.Burning]
    stacking: {by: target, limit: 3}

  Regen:
    duration: infinite
    period: 0.5
    modifiers: [{attribute: Health, add: 2}, {attribute: Mana, add: 4}]
    stacking: {by: target, limit: 1}

  Haste:
    duration: 3
    modifiers: [{attribute: Speed, multiply: 1.5}]
    stacking: {by: target, limit: 1}

  Slow:
    duration: 0.75
    modifiers: [{attribute: Speed, compound: 0.7}]
    grant_tags: [State.Slowed]
    stacking: {by: target, limit: 1}

  Stun:
    duration: 0.75
    chance: 0.1
    grant_tags: [State.Stunned]
