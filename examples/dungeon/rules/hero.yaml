attribute_sets:
  Progress:
    Level: 1
    Experience: 0
    NextLevel: {derived: 10 + 25 * Level}
    TalentPoints: 0
    FreeSockets: 0

actors:
  Hero:
    team: 1
    radius: 0.35
    tags: Creature.Hero
    attributes:
      {Health: 100, MaxHealth: 100, Mana: 100, MaxMana: 100, Power: 10, Speed: 5, Critical: 5, FreeSockets: 2}
    movement:
      speed: "0 if source.has('State.Dead') else source.Speed * (1 + source.Swiftness / 100)"
    effects: [Regeneration, Leeching]
    abilities: [Firebolt, Frost Nova, Meteor, Dash, Take, Revive]
    casters:
      - {ability: Firebolt, held: fire}
      - {ability: Frost Nova, held: nova}
      - {ability: Meteor, held: meteor}
      - {ability: Dash, input: dash}
      - {ability: Take, held: take}
      - {ability: Revive, auto: true, when: allies_within(1) > 0}

abilities:
  Firebolt:
    text: |-
      {values.Damage:.0f} damage a bolt, {count} at a time.
      Cooldown {cooldown:.2f} s.
    tags: [Skill.Fire, Skill.Projectile]
    blocked_by: State.Dead
    cooldown: 0.38 / (1 + source.Haste / 100)
    values: {Damage: source.Power}
    delivery: {shape: projectile, speed: 15, range: 10, radius: 0.25, count: 1, effects: Damage}
  Frost Nova:
    text: |-
      {values.Damage:.0f} damage within {values.Radius:.1f} tiles, and slows.
      {cost.Mana:.0f} mana. Cooldown {cooldown:.1f} s.
    tags: [Skill.Frost, Skill.Area]
    blocked_by: State.Dead
    cost: {Mana: 25}
    cooldown: 4
    values: {Damage: source.Power * 1.6, Radius: 3}
    self_effects: NovaBurst
    delivery: {shape: area, radius: caller.Radius, effects: [Damage, Chill, Knockback]}
  Meteor:
    text: |-
      {values.Damage:.0f} damage within {values.Radius:.1f} tiles of the cursor.
      {cost.Mana:.0f} mana. Cooldown {cooldown:.1f} s.
    tags: [Skill.Fire, Skill.Area]
    blocked_by: State.Dead
    cost: {Mana: 40}
    cooldown: 6
    values: {Damage: source.Power * 4.5, Radius: 2.2, Delay: 0.6}
    waits: {delay: 0, do: [{spawn: Telegraph, at: point, credit: owner}, end]}
  Dash:
    text: |-
      Dodges all damage for {effects.Dashing.duration} s.
      Cooldown {cooldown:.1f} s.
    blocked_by: State.Dead
    cooldown: 1.6
    self_effects: Dashing
  Take: {blocked_by: State.Dead, cooldown: 0.1, self_effects: Taking}
  Revive: {require: State.Dead, self_effects: Revival}

effects:
  Regeneration:
    duration: infinite
    period: 0.1
    modifiers: {attribute: Mana, add: 0.7 * (1 + target.Focus / 100)}
  Leeching:
    duration: infinite
    reactions: {dealt: Effect.Damage, do: {effect: Heal, values: {Amount: hit * target.Leech / 100}}}
  NovaBurst: {calculation: Burst, cues: Cue.Burst.Frost}
  Knockback: {duration: 0.15, require: Creature.Minion, push: {distance: 1.2}}
  Dashing:
    duration: 0.22
    period: 0.04
    immune_to: Effect.Damage
    cues: Cue.Burst.Dust
    conditional: Sprinting
  Sprinting: {duration: 0.18, modifiers: {attribute: Speed, compound: 3.4}}
  Taking: {duration: 0.1, grant_tags: State.Taking}
  Revival:
    revives: true
    modifiers: {attribute: Health, override: target.MaxHealth * 0.4}
    cues: Cue.Burst.Sparkle
  GainExperience:
    modifiers: {attribute: Experience, add: caller.Amount}
    conditional: {effect: LevelUp, when: target.Experience >= target.NextLevel}
  LevelUp:
    modifiers:
      - {attribute: Experience, add: -target.NextLevel}
      - {attribute: Level, add: 1}
      - {attribute: TalentPoints, add: 1}
      - {attribute: Health, add: 20}
    cues: [Cue.Burst.Sparkle, Cue.Notice.Level up]
