attribute_sets:
  Enemy: {Bounty: 0, ItemChance: 0, Cooldown: 1, Seals: 0, Obstacle: 0}

tables:
  - file: enemies.csv
    template:
      actors:
        $Name:
          extends: Minion
          radius: $Radius
          attributes:
            Health: $Health
            MaxHealth: $Health
            Power: $Power
            Armor: $Armor
            Speed: $Speed
            Cooldown: $Cooldown
            Bounty: $Experience
            ItemChance: $ItemChance
          move: {range: $Range, min_range: $Retreat}
          abilities: $Attack
          casters: {ability: $Attack, auto: true, target: nearest, when: distance < $Range + 1}

actors:
  Enemy:
    team: 2
    tags: Creature
    effects: Vigilance
    abilities: Notice
    casters: {ability: Notice, auto: true, target: nearest}
  Minion:
    extends: Enemy
    tags: Creature.Minion
    foe: nearest
    rethink: 0.25
    movement:
      speed: "source.Speed if source.has('State.Alert') and not source.has('State.WindUp') else 0"
      collide: true
  Altar:
    extends: Enemy
    tags: Creature.Altar
    radius: 0.7
    attributes: {Health: 1100, MaxHealth: 1100, Power: 11, Bounty: 30, ItemChance: 1}
    abilities: [Raise, Pulse]
    casters:
      - {ability: Raise, auto: true, when: allies_within(15) < 20 and enemies_within(12) > 0}
      - {ability: Pulse, auto: true}
  Risen: {extends: Skeleton, attributes: {Bounty: 1, ItemChance: 0}, effects: Alert}
  Gate: {team: 2, tags: Gate, attributes: {Seals: 3}}

states:
  State.Defeated:
    when: target.has("State.Dead") and target.Bounty > 0
    on_gain:
      - deliver: {shape: area, radius: 30, ignore_obstacles: true, effects: GainExperience}
        values: {Amount: target.Bounty}
      - {apply: DropItem, when: random() < target.ItemChance, values: {Roll: random()}}
      - {spawn: Heart, when: random() < 0.08}
      - {apply: BreakSeal, when: target.has("Creature.Altar")}
      - Collapse
      - despawn
  State.Open: {when: target.has("Gate") and target.Seals <= 0, on_gain: OpenGate}

abilities:
  Notice: {blocked_by: State.Alert, delivery: {shape: target, range: 8.5, affects: enemies, effects: Seen}, self_effects: Alert}
  Bite:
    <<: &attack
      require: State.Alert
      cancelled_by: State.Dead
      cooldown: source.Cooldown
      owned_tags: State.WindUp
      values: {Damage: source.Power}
    waits: {delay: 0.25, do: [deliver, end]}
    delivery: {shape: nearest, range: 0.9, effects: Damage}
  Shoot:
    <<: *attack
    waits: {delay: 0.4, do: [deliver, end]}
    delivery: {shape: projectile, speed: 9, range: 12, radius: 0.1, effects: Damage}
  Hex:
    <<: *attack
    waits: {delay: 0.5, do: [deliver, end]}
    delivery: {shape: projectile, speed: 5.5, range: 11, radius: 0.15, count: 3, spread: 40, effects: Damage}
  Smash:
    <<: *attack
    on_activate: {spawn: Telegraph, values: {Damage: source.Power, Radius: 2.4, Delay: 0.8}}
    waits: {delay: 1, do: end}
  Pulse:
    <<: *attack
    cooldown: 2.6
    waits: {delay: 0.6, do: [deliver, end]}
    delivery: {shape: projectile, speed: 4.5, range: 9, radius: 0.15, count: 10, spread: 360, effects: Damage}
  Raise: {require: State.Alert, blocked_by: State.Dead, cooldown: 2.5, on_activate: {spawn: Risen}}

effects:
  Seen: {}
  Vigilance: {duration: infinite, reactions: {received: Effect.Damage, do: Alert}}
  Alert:
    duration: infinite
    require: {none: [State.Alert]}
    grant_tags: State.Alert
    conditional: {deliver: {shape: area, radius: 3.5, affects: allies, effects: Alert}}
  Collapse: {cues: Cue.Burst.Smoke}
  DropItem:
    conditional:
      - {spawn: Wand, when: caller.Roll < 1 / 3}
      - {spawn: Robe, when: 1 / 3 <= caller.Roll < 2 / 3}
      - {spawn: Ring, when: caller.Roll >= 2 / 3}
  BreakSeal:
    conditional:
      deliver: {shape: area, radius: 200, ignore_obstacles: true, affects: allies, effects: WeakenGate}
    cues: Cue.Notice.Seal broken
  OpenGate: {cues: [Cue.Notice.The gate is open, Cue.Burst.Smoke]}
  WeakenGate: {require: Gate, modifiers: {attribute: Seals, add: -1}}
