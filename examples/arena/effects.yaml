effects:
  # Blows. A critical one does double, and Armor takes its share.
  SlashHit:
    modifiers:
      - attribute: Health
        add: -1.38 * source.Power * (2 if random() < source.Crit else 1) * 100 / (100 + target.Armor)
  ExecuteHit:
    modifiers:
      - attribute: Health
        add: -2.9 * source.Power * (2 if random() < source.Crit else 1) * 100 / (100 + target.Armor)
  FrostHit:
    modifiers:
      - attribute: Health
        add: -1.56 * source.Power * (2 if random() < source.Crit else 1) * 100 / (100 + target.Armor)
  FireHit:
    modifiers:
      - attribute: Health
        add: -3.9 * source.Power * (2 if random() < source.Crit else 1) * 100 / (100 + target.Armor)
  StabHit:
    modifiers:
      - attribute: Health
        add: -1.31 * source.Power * (2 if random() < source.Crit else 1) * 100 / (100 + target.Armor)
  EviscerateHit:
    modifiers:
      - attribute: Health
        add: -3.6 * source.Power * (2 if random() < source.Crit else 1) * 100 / (100 + target.Armor)
  SmiteHit:
    modifiers:
      - attribute: Health
        add: -1.26 * source.Power * (2 if random() < source.Crit else 1) * 100 / (100 + target.Armor)
  JudgementHit:
    modifiers:
      - attribute: Health
        add: -2.7 * source.Power * (2 if random() < source.Crit else 1) * 100 / (100 + target.Armor)

  # Damage over time, which Armor does not stop.
  Bleed:
    duration: 12
    period: 2
    grant_tags: [State.Bleeding]
    modifiers: [{attribute: Health, add: -0.44 * source.Power}]
  Burn:
    duration: 8
    period: 2
    modifiers: [{attribute: Health, add: -0.81 * source.Power}]
  Poison:
    duration: 8
    period: 2
    modifiers: [{attribute: Health, add: -0.74 * source.Power}]
  Searing:
    duration: 8
    period: 2
    modifiers: [{attribute: Health, add: -0.82 * source.Power}]

  # Healing and energy
  Mending:
    modifiers: [{attribute: Health, add: 6.3 * source.Power}]
  Renewal:
    duration: 10
    period: 2
    modifiers: [{attribute: Health, add: 0.8 * source.Power}]
  Recovery:
    duration: infinite
    period: 2
    modifiers: [{attribute: Energy, add: 14}]
  Meditation:
    modifiers: [{attribute: Energy, add: 60}]

  # Control and defence
  Pause: {duration: 1.5, grant_tags: [State.Busy.Pause]}
  Stun:
    duration: 3
    grant_tags: [State.Busy.Stunned]
    modifiers: [{attribute: Speed, override: 0}]
  Frozen:
    duration: 1.5
    modifiers: [{attribute: Speed, override: 0}]
  Chill:
    duration: 2
    stacking: {limit: 1}
    modifiers: [{attribute: Speed, multiply: 0.7}]
  Pulled: {duration: 0.3, push: {distance: 2 - distance}}
  Walled:
    duration: 8
    modifiers: [{attribute: Armor, add: 100}]
  Evasion:
    duration: 6
    modifiers: [{attribute: Armor, add: 150}]
