# Edge cases of areas, arcs, targets and projectiles.
attribute_sets:
  Stats: {Count: 0, Power: 1}
actors:
  Caster:
    team: 1
    abilities:
      - Closest
      - Capped
      - Selfish
      - Friendly
      - Late
      - Wedge
      - Bolt
      - Fan
      - Seek
      - Picky
      - Bomb
      - Touch
      - Hostile
      - Drop
      - Both
  Foe: {team: 2}
  Big: {team: 2, radius: 3}
  Ally: {team: 1}
  Loner: {abilities: [Burst, Friendly]}
effects:
  Mark: {modifiers: {attribute: Count, add: 1}}
  Strong: {modifiers: {attribute: Count, add: source.Power * level}}
  Wet: {duration: 1, grant_tags: State.Wet}
  Shock: {require: State.Wet, modifiers: {attribute: Count, add: 1}}
abilities:
  Closest: {delivery: {shape: nearest, range: 10, effects: Mark}}
  Capped: {delivery: {shape: area, radius: 10, count: 2, effects: Mark}}
  Burst: {delivery: {shape: area, radius: 10, effects: Mark}}
  Selfish: {delivery: {shape: area, radius: 10, include_self: true, effects: Mark}}
  Friendly: {delivery: {shape: area, radius: 10, affects: allies, effects: Mark}}
  Late: {waits: {delay: 0, do: [deliver, end]}, delivery: {range: 5, effects: Mark}}
  Touch: {delivery: {effects: Mark}}
  Hostile: {delivery: {affects: enemies, effects: Mark}}
  Drop: {delivery: {shape: area, center: target, range: 10, radius: 1, effects: Mark}}
  Both: {delivery: {effects: [Wet, Shock]}}
  Wedge: {delivery: {shape: arc, radius: 5, angle: 20, effects: Mark}}
  Bolt: {delivery: {shape: projectile, speed: 40, range: 10, effects: Strong}}
  Fan: {delivery: {shape: projectile, speed: 40, range: 10, count: 2, spread: 180, effects: Mark}}
  Seek: {delivery: {shape: projectile, speed: 8, range: 12, homing: true, pierce: 1, effects: Mark}}
  Picky:
    delivery:
      shape: projectile
      speed: 40
      range: 10
      pierce: 1
      hit_ignored_tags: State.Ghost
      effects: Mark
  Bomb: {delivery: {shape: projectile, speed: 40, range: 10, radius: 1, blast: 2, effects: Mark}}
scenarios:
  - name: nearest is by distance to the centre, and a cap keeps the nearest
    spawn:
      a: Caster
      big: {actor: Big, position: [0, 5]}
      small: {actor: Foe, position: [4, 0]}
      far: {actor: Foe, position: [0, 90, -6]}
    timeline:
      - at: 0
        do: {actor: a, activate: Closest}
        expect: {small: {attributes: {Count: 1}}, big: {attributes: {Count: 0}}}
      - at: 0.25
        do: {actor: a, activate: Capped}
        expect: {big: {attributes: {Count: 1}}, far: {attributes: {Count: 0}}}
      - {at: 0.5, do: {actor: a, activate: Selfish}, expect: {far: {attributes: {Count: 1}}}}
  - name: a projectile's hits go by first contact
    spawn: {a: Caster, small: {actor: Foe, position: [0, 4]}, big: {actor: Big, position: [0, 6]}}
    timeline:
      - {at: 0, do: {actor: a, activate: Bolt}}
      - {at: 0.25, expect: {big: {attributes: {Count: 1}}, small: {attributes: {Count: 0}}}}
  - name: include_self alone decides for the owner
    spawn: {a: Caster, ally: Ally}
    timeline:
      - at: 0
        do: {actor: a, activate: Selfish}
        expect: {a: {attributes: {Count: 1}}, ally: {attributes: {Count: 0}}}
      - at: 0.25
        do: {actor: a, activate: Friendly}
        expect: {a: {attributes: {Count: 1}}, ally: {attributes: {Count: 1}}}
  - name: an actor with no team is everyone else's enemy
    spawn: {a: Loner, b: Loner, c: Ally}
    timeline:
      - at: 0
        do: [{actor: a, activate: Burst}, {actor: a, activate: Friendly}]
        expect:
          a: {attributes: {Count: 0}}
          b: {attributes: {Count: 1}}
          c: {attributes: {Count: 1}}
  - name: shape target hits the owner and allies too, unless it affects enemies
    spawn: {a: Caster, ally: {actor: Ally, position: [500, 0]}}
    timeline:
      - at: 0
        do:
          - {actor: a, activate: Touch, target: a}
          - {actor: a, activate: Touch, target: ally}
          - {actor: a, activate: Hostile, target: ally}
        expect: {a: {attributes: {Count: 1}}, ally: {attributes: {Count: 1}}}
  - name: shape target checks its range again when it is resolved
    spawn: {a: Caster, b: Foe}
    timeline:
      - {at: 0, do: {actor: a, activate: Late, target: b}}
      - {at: 0.25, do: {actor: b, move_to: [0, 6]}, expect: {b: {attributes: {Count: 0}}}}
  - name: a delivery outlives its owner
    runtime: batch
    spawn: {a: Caster, b: Foe}
    timeline:
      - {at: 0, do: {actor: a, activate: Late, target: b}}
      - {at: 0.25, do: {actor: a, despawn: true}, expect: {b: {attributes: {Count: 1}}}}
  - name: a hit's effects are applied in order
    spawn: {a: Caster, b: Foe}
    timeline:
      - {at: 0, do: {actor: a, activate: Both, target: b}, expect: {b: {attributes: {Count: 1}}}}
  - name: a target beats a point, and an aimed area needs one of them
    spawn: {a: Caster, b: {actor: Foe, position: [4, 0]}, c: {actor: Foe, position: [-4, 0]}}
    timeline:
      - at: 0
        do:
          - {actor: a, activate: Wedge, target: b, point: [-4, 0]}
          - {actor: a, activate: Drop, target: b, point: [-4, 0]}
          - {actor: a, activate: Bolt, target: b, point: [-4, 0]}
      - at: 0.25
        do: {actor: a, activate: Drop}
        expect:
          b: {attributes: {Count: 3}}
          c: {attributes: {Count: 0}}
          a: {activations: [{Drop: target}]}
  - name: yaw is in radians, positive toward +x, and a fan runs edge to edge
    spawn:
      a: {actor: Caster, yaw: 1.5707963267948966}
      ahead: {actor: Big, position: [6, 0]}
      left: {actor: Big, position: [0, 6]}
      right: {actor: Big, position: [0, -6]}
    timeline:
      - at: 0
        do: [{actor: a, activate: Fan}, {actor: a, activate: Wedge}]
        expect: {ahead: {attributes: {Count: 1}}}
      - at: 0.25
        expect:
          ahead: {attributes: {Count: 1}}
          left: {attributes: {Count: 1}}
          right: {attributes: {Count: 1}}
  - name: homing turns fully each frame until it hits its target, and then flies straight
    spawn: {a: Caster, b: {actor: Foe, position: [0, 9]}, behind: {actor: Foe, position: [-6, 2]}}
    timeline:
      - {at: 0, do: {actor: a, activate: Seek, target: b}}
      - {at: 0.5, do: {actor: b, move_to: [-3, 2]}}
      - {at: 0.75, expect: {b: {attributes: {Count: 1}}, behind: {attributes: {Count: 0}}}}
      - {at: 2, expect: {b: {attributes: {Count: 1}}, behind: {attributes: {Count: 1}}}}
  - name: actors that a projectile may not hit use up no pierce
    spawn:
      a: Caster
      ally: {actor: Ally, position: [0, 1]}
      ghost: {actor: Foe, position: [0, 2]}
      first: {actor: Foe, position: [0, 3]}
      second: {actor: Foe, position: [0, 10]}
    timeline:
      - {at: 0, do: [{actor: ghost, add_tag: State.Ghost}, {actor: a, activate: Picky}]}
      - at: 0.25
        expect:
          ally: {attributes: {Count: 0}}
          ghost: {attributes: {Count: 0}}
          first: {attributes: {Count: 1}}
          second: {attributes: {Count: 1}}
  - name: a blast is centred on the projectile at first contact
    spawn:
      a: Caster
      struck: {actor: Foe, position: [0, 6]}
      beside: {actor: Foe, position: [2, 5]}
      past: {actor: Foe, position: [0, 7.5]}
    timeline:
      - {at: 0, do: {actor: a, activate: Bomb}}
      - at: 0.25
        expect:
          struck: {attributes: {Count: 1}}
          beside: {attributes: {Count: 1}}
          past: {attributes: {Count: 0}}
  - name: there is no blast at the end of the range
    spawn: {a: Caster, b: {actor: Foe, position: [1.5, 10]}}
    timeline:
      - {at: 0, do: {actor: a, activate: Bomb}}
      - {at: 1, expect: {b: {attributes: {Count: 0}}}}
  - name: a projectile keeps the ability's level and reads its source when it hits
    spawn: {a: Caster, b: {actor: Foe, position: [0, 5]}}
    timeline:
      - {at: 0, do: [{actor: a, activate: Bolt, level: 3}, {actor: a, set_base: {Power: 5}}]}
      - {at: 0.25, expect: {b: {attributes: {Count: 15}}}}
