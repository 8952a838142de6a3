actors:
  Lich:
    text: The Lich King
    extends: Enemy
    tags: Creature.Boss
    radius: 0.8
    attributes: {Health: 9000, MaxHealth: 9000, Power: 15, Armor: 10, Speed: 2}
    foe: nearest
    move: {range: 3}
    movement:
      speed: "source.Speed if source.has('State.Alert') and not source.has('State.WindUp') else 0"
    abilities: [Barrage, Rupture, Cataclysm, Tempest, Summon]
    priorities:
      - {ability: Summon, when: source.has("Phase.Two")}
      - {ability: Cataclysm, when: distance < 5}
      - {ability: Tempest, when: source.has("Phase.Two")}
      - {ability: Rupture}
      - {ability: Barrage}
  Guard: {extends: Risen, attributes: {Health: 130, MaxHealth: 130, Bounty: 4}}

states:
  Phase.Two:
    when: target.has("Creature.Boss") and target.Health < target.MaxHealth * 0.7
    on_gain: {apply: PhaseTwo}
  Phase.Three:
    when: target.has("Creature.Boss") and target.Health < target.MaxHealth * 0.35
    on_gain: {apply: PhaseThree}
  State.Boss.Defeated:
    when: target.has("Creature.Boss") and target.has("State.Dead")
    on_gain: {deliver: {shape: area, radius: 200, ignore_obstacles: true, affects: allies, effects: Banish}}

abilities:
  Barrage:
    <<: &spell
      require: State.Alert
      blocked_by: State.Casting
      cancelled_by: State.Dead
      owned_tags: State.Casting
      values: {Damage: source.Power}
    cooldown: 2
    owned_tags: [State.Casting, State.WindUp]
    waits: {delay: 0.55, do: [deliver, end]}
    delivery:
      shape: projectile
      speed: 7
      range: 18
      radius: 0.2
      count: "7 if source.has('Phase.Three') else 5"
      spread: 70
      effects: Damage
  Rupture:
    <<: *spell
    cooldown: 6
    waits:
      - delay: 0.45
        repeat: true
        do: {spawn: Telegraph, at: target, values: {Damage: source.Power * 1.6, Radius: 1.7, Delay: 0.9}}
      - {delay: "2.4 if source.has('Phase.Two') else 1.5", do: end}
  Cataclysm:
    <<: *spell
    cooldown: 9
    owned_tags: [State.Casting, State.WindUp]
    on_activate: {spawn: Telegraph, values: {Damage: source.Power * 2.5, Radius: 5, Delay: 1.3}}
    waits: {delay: 1.5, do: end}
  Tempest:
    <<: *spell
    cooldown: 8
    waits: [{delay: 0.6, repeat: true, do: deliver}, {delay: 2, do: end}]
    delivery: {shape: projectile, speed: 4.5, range: 18, radius: 0.2, count: 18, spread: 360, effects: Damage}
  Summon:
    <<: *spell
    cooldown: 14
    waits: [{delay: 0.25, repeat: true, do: {spawn: Guard}}, {delay: 0.8, do: end}]

effects:
  PhaseTwo: {conditional: {spawn: Heart}, cues: Cue.Notice.The dead rise}
  PhaseThree:
    duration: infinite
    modifiers: {attribute: Speed, multiply: 1.6}
    ability_modifiers:
      - {abilities: [Barrage, Rupture, Tempest], property: cooldown, compound: 0.6}
      - {abilities: [Barrage, Tempest], property: speed, multiply: 1.2}
    conditional: {spawn: Heart}
    cues: Cue.Notice.The Lich is enraged
  Banish: {require: Creature, modifiers: {attribute: Health, override: 0}}
