attribute_sets:
  Waves:
    Reserves: {base: 0, min: 0}

states:
  State.Hidden: {untargetable: true}

actors:
  Enemy:
    team: 2
    effects: Summoned
    abilities: Shatter
    foe: nearest
    movement: {speed: "0 if source.has('State.Busy') else source.Speed", collide: true}
  Golem:
    extends: Enemy
    attributes: {Health: 56, MaxHealth: 56, Speed: 2.6}
    radius: 0.8
    height: 2.2
    move: {range: 1.6}
    abilities: Smash
    casters: {ability: Smash, auto: true, when: enemies_within(1.8) > 0}
  Drake:
    extends: Enemy
    attributes: {Health: 24, MaxHealth: 24, Speed: 3.4}
    radius: 0.6
    height: 0.8
    move: {range: 5.5, min_range: 3.5}
    abilities: Spit
    casters: {ability: Spit, auto: true, target: nearest}
  # A gate spawns at its own position, so a drake's gate is in the air.
  GolemGate:
    team: 2
    tags: State.Hidden
    attributes: {Reserves: 6}
    abilities: SummonGolem
    casters: {ability: SummonGolem, auto: true}
  DrakeGate:
    team: 2
    tags: State.Hidden
    attributes: {Reserves: 3}
    abilities: SummonDrake
    casters: {ability: SummonDrake, auto: true}

abilities:
  Smash:
    cooldown: 2.4
    owned_tags: State.Busy
    self_effects: Windup
    values: {Damage: 14}
    montages: Smash
    montage_events: {notify: Hit, event: Event.Hit}
    delivery: {shape: area, radius: 2.2, height: 0.2, effects: [Damage, Stagger]}
    waits:
      - {event: Event.Hit, do: [deliver, Tremor]}
      - {montage_done: true, do: end}
  Spit:
    cooldown: 2.5 + random()
    owned_tags: State.Busy
    values: {Damage: 7}
    montages: Spit
    montage_events: {notify: Hit, event: Event.Hit}
    delivery: {shape: projectile, speed: 9, range: 11, radius: 0.2, height: 0.3, effects: Damage}
    waits:
      - {event: Event.Hit, do: deliver}
      - {montage_done: true, do: end}
  Shatter: {triggers: {tag_added: State.Dead}, on_activate: [Shattered, despawn]}
  SummonGolem:
    commit: explicit
    cost: {Reserves: 1}
    cooldown: 5
    waits: {delay: 1 + 4 * random(), do: [commit, {spawn: Golem}, end]}
  SummonDrake:
    commit: explicit
    cost: {Reserves: 1}
    cooldown: 9
    waits: {delay: 4 + 10 * random(), do: [commit, {spawn: Drake}, end]}

effects:
  Summoned: {cues: Cue.Spawn}
  Windup: {duration: 0.9, cues: Cue.Windup}
  Tremor: {cues: Cue.Impact.Smash}
  Shattered: {cues: Cue.Death}

montages:
  Smash:
    blend_in: 0.1
    blend_out: 0.4
    clips: {file: ../models/golem.glb, animation: Smash, root: root, root_motion: true}
    notifies: {name: Hit, at: 0.9}
  Spit:
    blend_in: 0.15
    blend_out: 0.15
    clips: {file: ../models/drake.glb, animation: Spit}
    notifies: {name: Hit, at: 0.5}
