# The attributes, damage and death of every creature. Distances are in tiles.
attribute_sets:
  Vitals:
    Health: {base: 1, min: 0, max: MaxHealth, on_max_change: fill}
    MaxHealth: 1
    Mana: {base: 0, min: 0, max: MaxMana}
    MaxMana: 0
  Stats: {Power: 0, Armor: 0, Speed: 0, Critical: 0, Haste: 0, Leech: 0, Focus: 0, Swiftness: 0}
  Marker: {Radius: 0}

states:
  State.Dead: {when: target.Health <= 0, untargetable: true}
  Prop: {untargetable: true}

calculations:
  Damage:
    let:
      critical: random() * 100 < source.Critical
      hit: round(caller.Damage * (1 + critical) * 100 / (100 + target.Armor))
    modifiers: {attribute: Health, add: -hit}
  Burst: {let: {radius: caller.Radius}}

effects:
  Damage: {tags: Effect.Damage, require: Creature, calculation: Damage, cues: Cue.Damage}
  Heal: {modifiers: {attribute: Health, add: caller.Amount}}
  Chill:
    duration: 2.5
    stacking: {limit: 1}
    require: Creature
    grant_tags: State.Chilled
    modifiers: {attribute: Speed, compound: "0.75 if target.has('Creature.Boss') else 0.35"}
  Burn:
    duration: 2
    period: 0.5
    stacking: {limit: 1}
    require: Creature
    modifiers: {attribute: Health, add: -round(source.Power * 0.3)}
    cues: Cue.Burn

  # A telegraphed attack is an actor that shows its Radius until its Fuse expires.
  Fuse:
    duration: caller.Delay
    modifiers: {attribute: Radius, add: caller.Radius}
    on_expire: [{deliver: {shape: area, radius: caller.Radius, effects: Damage}}, Explode, despawn]
  Explode: {calculation: Burst, cues: Cue.Burst.Explosion}

actors:
  Telegraph: {tags: Prop, effects: Fuse}
