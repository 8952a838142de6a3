# Every ability starts the shared pause, and waits for it and for stuns to pass.
abilities:
  # Warrior
  Slash:
    blocked_by: State.Busy
    self_effects: [Pause]
    delivery: {range: 2, effects: [SlashHit]}
  Rend:
    cost: {Energy: 20}
    blocked_by: State.Busy
    self_effects: [Pause]
    delivery: {range: 2, effects: [Bleed]}
  Execute:
    cost: {Energy: 30}
    cooldown: 6
    blocked_by: State.Busy
    self_effects: [Pause]
    delivery: {range: 2, effects: [ExecuteHit]}
  Hook:
    cost: {Energy: 10}
    cooldown: 12
    blocked_by: State.Busy
    self_effects: [Pause]
    delivery: {range: 15, effects: [Pulled]}
  ShieldWall:
    cooldown: 40
    blocked_by: State.Busy
    self_effects: [Pause, Walled]

  # Mage
  Frostbolt:
    cost: {Energy: 8}
    blocked_by: State.Busy
    self_effects: [Pause]
    delivery: {range: 20, effects: [FrostHit, Chill]}
  Ignite:
    cost: {Energy: 15}
    cooldown: 10
    blocked_by: State.Busy
    self_effects: [Pause]
    delivery: {range: 20, effects: [Burn]}
  Fireball:
    cost: {Energy: 25}
    cooldown: 6
    blocked_by: State.Busy
    self_effects: [Pause]
    delivery: {range: 20, effects: [FireHit]}
  FrostNova:
    cost: {Energy: 15}
    cooldown: 15
    blocked_by: State.Busy
    self_effects: [Pause]
    delivery: {shape: area, radius: 4, effects: [Frozen]}
  Meditate:
    cooldown: 30
    blocked_by: State.Busy
    self_effects: [Pause, Meditation]

  # Rogue
  Stab:
    blocked_by: State.Busy
    self_effects: [Pause]
    delivery: {range: 2, effects: [StabHit]}
  Envenom:
    cost: {Energy: 20}
    cooldown: 9
    blocked_by: State.Busy
    self_effects: [Pause]
    delivery: {range: 2, effects: [Poison]}
  Eviscerate:
    cost: {Energy: 35}
    cooldown: 7
    blocked_by: State.Busy
    self_effects: [Pause]
    delivery: {range: 2, effects: [EviscerateHit]}
  Gouge:
    cost: {Energy: 20}
    cooldown: 18
    blocked_by: State.Busy
    self_effects: [Pause]
    delivery: {range: 2, effects: [Stun]}
  Evade:
    cooldown: 40
    blocked_by: State.Busy
    self_effects: [Pause, Evasion]

  # Cleric
  Smite:
    blocked_by: State.Busy
    self_effects: [Pause]
    delivery: {range: 15, effects: [SmiteHit]}
  HolyFire:
    cost: {Energy: 20}
    cooldown: 10
    blocked_by: State.Busy
    self_effects: [Pause]
    delivery: {range: 15, effects: [Searing]}
  Judgement:
    cost: {Energy: 25}
    cooldown: 8
    blocked_by: State.Busy
    self_effects: [Pause]
    delivery: {range: 15, effects: [JudgementHit]}
  Renew:
    cost: {Energy: 25}
    cooldown: 20
    blocked_by: State.Busy
    self_effects: [Pause, Renewal]
  Mend:
    cost: {Energy: 40}
    cooldown: 25
    blocked_by: State.Busy
    self_effects: [Pause, Mending]
