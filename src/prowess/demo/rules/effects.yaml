calculations:
  Blow:
    let:
      crit: random() < 0.1
      damage: source.Power * caller.Weight * (0.9 + 0.2 * random()) * (1 + 2 * crit)
    modifiers: [{attribute: Health, add: -damage}]

effects:
  # Applied by heroes to enemies
  Cut:
    conditional:
      - {effect: Damage, values: {Weight: 1}}
      - {effect: Burn, source_tags: State.Overcharged}
  Crush:
    duration: 0.2
    push: {distance: 2}
    conditional: {effect: Damage, values: {Weight: 1.7}}
  Frost:
    duration: 0.3
    push: {distance: 3.5}
    conditional: [Chill, {effect: Damage, values: {Weight: 0.6}}]
  Damage:
    calculation: Blow
    cues: [Cue.Hit]
    on_execute: &kill {effect: Death, when: 'gained("State.Dead")'}
  Burn:
    duration: 3
    period: 0.5
    stacking: {limit: 1}
    modifiers: [{attribute: Health, add: -source.Power * 0.4}]
    grant_tags: [State.Burning]
    on_execute: *kill
  Chill:
    duration: 4
    stacking: {limit: 1}
    modifiers: [{attribute: Speed, compound: 0.3}]
    grant_tags: [State.Slowed]
  Death:
    cues: [Cue.Death]
    on_execute: [{effect: Reward, to: source}, despawn]

  # Applied by heroes to themselves
  Quake:
    cues: [Cue.Quake]
    on_execute: {deliver: {shape: area, radius: 8 * source.Reach, effects: [Crush]}}
  Blast:
    cues: [Cue.Nova]
    on_execute: {deliver: {shape: area, radius: 18, effects: [Frost]}}
  Reward:
    modifiers:
      - {attribute: Kills, add: 1}
      - {attribute: Health, add: 0.015, target_tags: {none: State.Dead}}
  Recovery:
    duration: infinite
    period: 0.1
    inhibited_by: State.Dead
    modifiers: [{attribute: Mana, add: 1.2}, {attribute: Health, add: 0.15}]
  Momentum:
    tags: [Buff]
    duration: 3
    stacking: {limit: 5}
    modifiers: [{attribute: Speed, add: 0.5 * stacks}]
  Barrage:
    tags: [Buff]
    duration: 1.5
    remove_when: State.Dead
    grant_tags: [State.Barrage]
  Overcharged:
    tags: [Buff]
    duration: 4
    grant_tags: [State.Overcharged]
    cues: [Cue.Overcharge]
    modifiers:
      - {attribute: Power, multiply: 2}
      - {attribute: Haste, multiply: 1.5}
      - {attribute: Reach, multiply: 1.5}
  Grace:
    tags: [Buff]
    duration: 3
    grant_tags: [State.Immune]
  Revival:
    revives: true
    modifiers:
      - {attribute: Health, override: target.MaxHealth}
      - {attribute: Mana, override: 100}
      - {attribute: Falls, add: 1}

  # Applied by enemies
  Wound:
    modifiers: [{attribute: Health, add: -source.Power * 2}]
    cues: [Cue.Wound]
  Escalation:
    duration: infinite
    period: 0.1
    modifiers: [{attribute: Horde, add: 32}]
