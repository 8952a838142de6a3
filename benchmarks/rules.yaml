# Each entry is merged into swarm.yaml. Lists are replaced.
Two states:
  states:
    State.Dead: {when: target.Health <= 0, untargetable: true}
    State.Low: {when: target.Health < 0.3 * target.MaxHealth}
Two derived attributes:
  attribute_sets:
    Combat: {Dodge: {derived: Speed * 2}, Rage: {derived: 1 - Health / MaxHealth}}
Damage with crits, armour and a shield:
  attribute_sets:
    Combat: {Shield: {base: 0, min: 0}, Crit: 0.2}
  calculations:
    Damage:
      let:
        hit: source.Power * (2 if random() < source.Crit else 1) * 100 / (100 + target.Armor)
        soaked: min(hit, target.Shield)
      modifiers: [{attribute: Shield, add: -soaked}, {attribute: Health, add: soaked - hit}]
  effects:
    Damage: {calculation: Damage, modifiers: []}
A burn that scales with its source and stacks:
  effects:
    Burn: {modifiers: [{attribute: Health, add: -0.05 * source.Power * stacks}]}
Cost, cooldown and duration by level:
  effects:
    Slow: {duration: {levels: [0.75, 1]}}
  abilities:
    Strike: {cost: {Mana: {levels: [10, 12]}}, cooldown: {duration: {levels: [1, 0.9]}}}
Requirements and a chance:
  tags: [State.Invulnerable, State.Hidden]
  effects:
    Damage: {require: {none: [State.Invulnerable]}}
    Burn: {chance: 0.5}
  abilities:
    Strike: {require_target: {none: [State.Hidden]}}
Regeneration that a slow inhibits:
  effects:
    Regen: {inhibited_by: State.Slowed}
A cue for each effect:
  effects:
    Damage: {cues: [Cue.Damage]}
    Burn: {cues: [Cue.Burn]}
    Slow: {cues: [Cue.Slow]}
Burn and slow as follow-ups:
  effects:
    Damage: {conditional: [Burn, {effect: Slow, target_tags: State.Burning}]}
  abilities:
    Strike: {delivery: {effects: [Damage]}}
Lifesteal by a reaction:
  effects:
    Damage: {tags: [Harm]}
    Heal: {modifiers: [{attribute: Health, add: 1}]}
    Regen: {reactions: [{dealt: Harm, do: {effect: Heal}}]}
A cast time:
  abilities:
    Strike: {owned_tags: [State.Casting], waits: [{delay: 0.25, do: [deliver, end]}]}
