# Corner cases of walking, tactics and collisions.
attribute_sets:
  Stats: {Speed: 4, Health: 10}
actors:
  Walker: {team: 1, radius: 0.5, movement: {speed: source.Speed}, abilities: [Poke, Lunge]}
  Dot: {movement: {speed: source.Speed}}
  Soldier: {radius: 0.5, height: 2, movement: {speed: source.Speed, collide: true}}
  Statue: {team: 1, radius: 0.5, abilities: Lunge}
  Hound: {team: 2, radius: 0.5, movement: {speed: 2}, move: {speed: 100, range: 1}}
  Rival: {team: 3, radius: 0.5, movement: {speed: 40}, move: {range: 1}}
  Archer: {team: 2, movement: {speed: 4}, foe: {lowest: target.Health}, move: {range: 6, min_range: 4}}
effects:
  Shove: {duration: 0.25, push: {distance: 4}}
  Hit: {modifiers: {attribute: Health, add: -1}}
montages:
  Lunge: {clips: [{name: lunge, length: 1, root_motion: [[0, 0, 0, 0, 0], [1, 0, 0, 2, 0]]}]}
abilities:
  Poke: {delivery: {shape: arc, radius: 3, angle: 20, effects: Hit}}
  Lunge: {montages: [Lunge], waits: [{montage_done: true, do: end}]}
scenarios:
  - name: writing move does not change yaw
    spawn: {a: Walker, ahead: {actor: Dot, position: [1, 2]}}
    timeline:
      - {at: 0, do: {actor: a, move: [1, 0]}}
      - {at: 0.25, expect: {a: {position: [1, 0]}}}
      - {at: 0.5, do: {actor: a, activate: Poke}, expect: {ahead: {base: {Health: 9}}}}
  - name: a push and a step are summed and swept once
    obstacles: [{segment: [[-5, 3], [5, 3]]}]
    spawn: {origin: Statue, a: {actor: Walker, position: [0, 2], attributes: {Speed: 16}}}
    timeline:
      - {at: 0, do: [{actor: a, apply: Shove, source: origin}, {actor: a, move: [0, -1]}]}
      - {at: 0.25, expect: {a: {position: [0, 2]}}}
  - name: root motion and a push add up, and are applied once with apply_root_motion
    apply_root_motion: true
    spawn: {origin: {actor: Statue, position: [-1, 0]}, a: Walker}
    timeline:
      - {at: 0, do: [{actor: a, apply: Shove, source: origin}, {actor: a, activate: Lunge}, {actor: a, move: [0, -1]}]}
      - {at: 0.25, expect: {a: {position: [4, 0.5]}}}
  - name: a slide never goes against the original displacement
    obstacles: [{segment: [[-9, 0], [4, 0]]}, {segment: [[4, 0], [-5, 9]]}]
    spawn: {a: {actor: Dot, position: [0, 1], attributes: {Speed: 400}}}
    timeline:
      - {at: 0, do: {actor: a, move: [1, -1]}}
      - {at: 0.25, expect: {a: {position: [4, 0]}}}
  - name: a centre with radius 0 does not cross a segment or its joint
    obstacles: [{segment: [[-5, 1], [0, 1]]}, {segment: [[0, 1], [5, 1]]}]
    spawn: {a: Dot, b: {actor: Dot, position: [2, 0]}}
    timeline:
      - {at: 0, do: [{actor: a, move: [0, 1]}, {actor: b, move: [0, 1]}]}
      - {at: 9, expect: {a: {position: [0, 1]}, b: {position: [2, 1]}}}
  - name: an actor inside an obstacle moves out but not deeper
    obstacles: [{circle: [0, 0], radius: 2}, {segment: [[15, 0], [25, 0]]}]
    spawn: {a: {actor: Walker, position: [0, 1]}, b: {actor: Walker, position: [20, 0.25]}}
    timeline:
      - {at: 0, do: [{actor: a, move: [0, -1]}, {actor: b, move: [0.6, -0.8]}]}
      - {at: 0.25, expect: {a: {position: [0, 1]}, b: {position: [20.6, 0.25]}}}
      - {at: 0.5, do: {actor: a, move: [0, 1]}, expect: {a: {position: [0, 2]}}}
  - name: an actor passes a corridor that is exactly as wide as it is
    obstacles: [{segment: [[-0.5, 1], [-0.5, 3]]}, {segment: [[0.5, 1], [0.5, 3]]}]
    spawn: {a: Walker}
    timeline:
      - {at: 0, do: {actor: a, move: [0, 1]}}
      - {at: 1, expect: {a: {position: [0, 4]}}}
  - name: obstacles stop the applied root motion and pushes of a kind without movement
    apply_root_motion: true
    obstacles: [{segment: [[-5, 2], [5, 2]]}]
    spawn: {a: Statue, b: {actor: Statue, position: [0, 1]}}
    timeline:
      - {at: 0, do: [{actor: b, apply: Shove, source: a}, {actor: a, activate: Lunge}]}
      - {at: 1, expect: {a: {position: [0, 1.5]}, b: {position: [0, 1.5]}}}
  - name: movement speed governs tactics, which shorten the last step
    spawn: {a: Hound, p: {actor: Statue, position: [0, 2.7]}}
    timeline:
      - {at: 0.5, expect: {a: {position: [0, 1]}}}
      - {at: 0.75, expect: {a: {position: [0, 1.2000005]}}}
      - {at: 1, do: {actor: p, despawn: true}}
      - {at: 2, expect: {a: {position: [0, 1.2000005]}}}
  - name: two actors that approach each other do not pass
    spawn: {a: Rival, b: {actor: Rival, team: 4, position: [0, 9.5]}}
    timeline:
      - {at: 1, expect: {a: {position: [0, 4]}, b: {position: [0, 5.5]}}}
  - name: a ranked foe is kept beyond min_range
    spawn: {a: Archer, strong: {actor: Statue, position: [1, 0]}, weak: {actor: Statue, position: [0, 2], attributes: {Health: 1}}}
    timeline:
      - {at: 2, expect: {a: {position: [0, -2.5000005]}}}
  - name: a pair collides only if its vertical spans meet, and not in a frame of no length
    spawn:
      a: Soldier
      touching: {actor: Soldier, position: [0.5, 2, 0]}
      b: {actor: Soldier, position: [9, 0]}
      above: {actor: Soldier, position: [9.5, 2.1, 0]}
    timeline:
      - {at: 0, expect: {a: {position: [0, 0]}}}
      - {at: 0.25, expect: {a: {position: [-0.25, 0]}, touching: {position: [0.75, 2, 0]}, b: {position: [9, 0]}}}
  - name: a shift slides along a wall
    obstacles: [{segment: [[-5, 0.5], [5, 0.5]]}]
    spawn: {a: Soldier, b: {actor: Soldier, position: [-0.3, -0.4]}}
    timeline:
      - {at: 0.25, expect: {a: {position: [0.15, 0]}, b: {position: [-0.45, -0.6]}}}
