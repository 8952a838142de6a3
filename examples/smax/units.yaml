# The units of SMAX, JaxMARL's StarCraft-style benchmark. README.md lists the differences.
attribute_sets:
  Unit:
    Health: {base: 45, min: 0, max: MaxHealth}
    MaxHealth: 45
    Damage: 9
    Sight: 9
    Speed: 3.15
    Cooldown: 0.61
    UnitType: 0

effects:
  Hit:
    modifiers: {attribute: Health, add: -source.Damage}

# A range is SMAX's, less the unit's radius: Prowess measures to the target's edge.
abilities:
  MarineAttack:
    cooldown: &cooldown
      # SMAX adds U[-1/16, 2/16) s, and fires 1.5 ticks after its timer runs out, on average.
      duration: source.Cooldown + (0.5 + 3 * random()) / 16
      tags: Cooldown.Attack
    delivery: {shape: target, affects: enemies, range: 4.625, effects: Hit}
  MarauderAttack:
    cooldown: *cooldown
    delivery: {shape: target, affects: enemies, range: 5.4375, effects: Hit}
  StalkerAttack:
    cooldown: *cooldown
    delivery: {shape: target, affects: enemies, range: 5.375, effects: Hit}
  ZealotAttack:
    cooldown: *cooldown
    delivery: {shape: target, affects: enemies, range: 1.5, effects: Hit}
  ZerglingAttack:
    cooldown: *cooldown
    delivery: {shape: target, affects: enemies, range: 1.625, effects: Hit}
  HydraliskAttack:
    cooldown: *cooldown
    delivery: {shape: target, affects: enemies, range: 4.375, effects: Hit}

actors:
  Marine:
    abilities: [MarineAttack]
    priorities: {ability: MarineAttack}
    movement: &movement {speed: source.Speed, collide: true}
    radius: 0.375
    attributes:
      {Health: 45, MaxHealth: 45, Damage: 9, Sight: 9, Speed: 3.15, Cooldown: 0.61, UnitType: 0}
  Marauder:
    abilities: [MarauderAttack]
    priorities: {ability: MarauderAttack}
    movement: *movement
    radius: 0.5625
    attributes:
      {Health: 125, MaxHealth: 125, Damage: 10, Sight: 10, Speed: 2.25, Cooldown: 1.07, UnitType: 1}
  Stalker:
    abilities: [StalkerAttack]
    priorities: {ability: StalkerAttack}
    movement: *movement
    radius: 0.625
    attributes:
      {Health: 160, MaxHealth: 160, Damage: 13, Sight: 10, Speed: 4.13, Cooldown: 1.87, UnitType: 2}
  Zealot:
    abilities: [ZealotAttack]
    priorities: {ability: ZealotAttack}
    movement: *movement
    radius: 0.5
    attributes:
      {Health: 150, MaxHealth: 150, Damage: 8, Sight: 9, Speed: 3.15, Cooldown: 0.86, UnitType: 3}
  Zergling:
    abilities: [ZerglingAttack]
    priorities: {ability: ZerglingAttack}
    movement: *movement
    radius: 0.375
    attributes:
      {Health: 35, MaxHealth: 35, Damage: 5, Sight: 8, Speed: 4.13, Cooldown: 0.5, UnitType: 4}
  Hydralisk:
    abilities: [HydraliskAttack]
    priorities: {ability: HydraliskAttack}
    movement: *movement
    radius: 0.625
    attributes:
      {Health: 80, MaxHealth: 80, Damage: 12, Sight: 9, Speed: 3.15, Cooldown: 0.59, UnitType: 5}
