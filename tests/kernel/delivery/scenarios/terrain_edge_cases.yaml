# Corner cases of line of sight, projectiles among obstacles, and height.
attribute_sets:
  Stats: {Health: 100, Power: 1}
actors:
  Hero:
    team: 1
    abilities: [Nova, Chain, Late, Meteor, Rocket, Bouncer, Rebound, Flask, Cluster, Glaive, Arrow, Scaled, Ring, Curse]
  Knight: {team: 1, height: 2, abilities: [Nova, Curse, Meteor, Dart, Seeker, Shell, Skipper, Jab]}
  Sentry: {team: 1, height: 2, abilities: [Snipe], casters: {ability: Snipe, auto: true, target: nearest}}
  Foe: {team: 2}
  Soldier: {team: 2, height: 2}
effects:
  Hit: {modifiers: {attribute: Health, add: -10}}
  Graze: {modifiers: {attribute: Health, add: -1}}
  Powered: {modifiers: {attribute: Health, add: -source.Power}}
  ByHop: {modifiers: {attribute: Health, add: -10 - hop}}
  Turret:
    duration: 0.25
    on_expire: {deliver: {shape: projectile, speed: 40, range: 4, on_end: {deliver: {shape: area, radius: 1, effects: Powered}}}}
abilities:
  Nova: {delivery: {shape: area, radius: 6, effects: Hit}}
  Curse: {delivery: {shape: target, range: 8, effects: Hit}}
  Jab: {delivery: {shape: target, range: 8, height: source.Power, effects: Hit}}
  Snipe: {cooldown: 10, delivery: {shape: target, range: 6, affects: enemies, effects: Hit}}
  Chain: {delivery: {shape: nearest, range: 4, hops: 2, effects: Hit}}
  Late: {delivery: {shape: target, effects: Hit}, waits: {delay: 0.5, do: [deliver, end]}}
  Meteor: {delivery: {shape: area, center: target, range: 10, radius: 2, effects: Hit}, waits: {delay: 0.5, do: [deliver, end]}}
  Arrow: {delivery: {shape: projectile, speed: 40, range: 10, radius: 0.25, effects: Hit}}
  Rocket: {delivery: {shape: projectile, speed: 40, range: 10, radius: 0.25, blast: 3, effects: Hit}}
  Bouncer: {delivery: {shape: projectile, speed: 40, range: 12, radius: 0.1, bounce: 1, blast: 2, effects: Hit}}
  Rebound: {delivery: {shape: projectile, speed: 40, range: 20, radius: 0.1, bounce: 2, effects: Hit}}
  Scaled: {delivery: {shape: projectile, speed: 40, range: 20, radius: 0.1, bounce: source.Power, effects: Hit}}
  Flask:
    delivery:
      {shape: projectile, speed: 40, range: 6, effects: Hit, on_end: {deliver: {shape: area, radius: 0.00001, effects: Powered}}}
  Cluster:
    delivery:
      shape: projectile
      speed: 40
      range: 4
      on_end: {deliver: {shape: projectile, speed: 40, range: 3, radius: 0.1, count: 4, spread: 360, effects: Hit}}
  Glaive: {delivery: {shape: projectile, speed: 8, range: 6, radius: 0.25, hops: 1, effects: ByHop}}
  Ring: {delivery: {shape: projectile, speed: 40, range: 6, radius: 0.1, count: 2, spread: 720, effects: Hit}}
  Dart: {delivery: {shape: projectile, speed: 40, range: 12, radius: 0.25, height: 0.1, pierce: 9, effects: Hit}}
  Seeker: {delivery: {shape: projectile, speed: 4, range: 12, radius: 0.1, height: 0.1, homing: true, effects: Hit}}
  Shell: {delivery: {shape: projectile, speed: 40, range: 12, blast: 2, effects: Hit}}
  Skipper: {delivery: {shape: projectile, speed: 40, range: 8, radius: 0.1, height: 0.5, hops: 1, effects: Hit}}
scenarios:
  - name: an obstacle in another zone blocks nothing
    obstacles: [{segment: [[-1, 2], [1, 2]], zone: 1}]
    spawn: {a: Hero, p: {actor: Foe, position: [0, 4]}}
    timeline:
      - {at: 0, do: {actor: a, activate: Nova}, expect: {p: {base: {Health: 90}}}}
  - name: a line that ends on an obstacle or grazes a circle is blocked
    obstacles: [{segment: [[-1, 2], [1, 2]]}, {circle: [3, -1], radius: 1}]
    spawn: {a: Hero, on_wall: {actor: Foe, position: [0, 2]}, grazing: {actor: Foe, position: [5, 0]}}
    timeline:
      - {at: 0, do: {actor: a, activate: Nova}, expect: {on_wall: {base: {Health: 100}}, grazing: {base: {Health: 100}}}}
  - name: only a target or a centred area is refused for sight
    obstacles: [{segment: [[-1, 2], [1, 2]]}]
    spawn: {a: Hero, p: {actor: Foe, position: [0, 4]}}
    timeline:
      - at: 0
        do: [{actor: a, activate: Arrow, target: p}, {actor: a, activate: Nova, target: p}, {actor: a, activate: Meteor, target: p}]
        expect: {a: {activations: [{Arrow: activated}, {Nova: activated}, {Meteor: target}]}}
  - name: sight is tested again when a delayed delivery resolves
    obstacles: [{segment: [[-1, 2], [1, 2]]}]
    spawn: {a: Hero, p: {actor: Foe, position: [4, 4]}}
    timeline:
      - {at: 0, do: [{actor: a, activate: Late, target: p}, {actor: a, activate: Meteor, target: p}]}
      - {at: 0.25, do: {actor: p, move_to: [0, 4]}}
      - {at: 1, expect: {p: {base: {Health: 100}}}}
  - name: each hop of a chain tests sight from its victim
    obstacles: [{segment: [[1, -1], [1, 1]]}, {segment: [[-1, 2], [-1, 4]]}]
    spawn: {a: Hero, first: {actor: Foe, position: [0, 3]}, hidden: {actor: Foe, position: [-2, 3.5]}, round_corner: {actor: Foe, position: [2, 0]}}
    timeline:
      - {at: 0, do: {actor: a, activate: Chain}}
      - {at: 1, expect: {first: {base: {Health: 90}}, hidden: {base: {Health: 100}}, round_corner: {base: {Health: 90}}}}
  - name: an obstacle for projectiles alone blocks a blast
    obstacles: [{segment: [[1, 2], [1, 8]], blocks: projectiles}]
    spawn: {a: Hero, p: {actor: Foe, position: [0, 5]}, shielded: {actor: Foe, position: [2, 5]}, exposed: {actor: Foe, position: [-2, 5]}}
    timeline:
      - {at: 0, do: {actor: a, activate: Rocket}}
      - {at: 0.5, expect: {p: {base: {Health: 90}}, shielded: {base: {Health: 100}}, exposed: {base: {Health: 90}}}}
  - name: a straight joint costs one bounce and causes no blast
    obstacles: [{segment: [[-9, 4], [3, 4]]}, {segment: [[3, 4], [9, 4]]}]
    spawn: {a: Hero, at_joint: {actor: Foe, position: [3, 3]}, p: {actor: Foe, position: [6, 0]}}
    timeline:
      - {at: 0, do: {actor: a, activate: Bouncer, point: [3, 4]}}
      - {at: 1, expect: {at_joint: {base: {Health: 100}}, p: {base: {Health: 90}}}}
  - name: an exact inside corner costs one bounce for each wall
    obstacles: [{segment: [[-6, 4], [4, 4]]}, {segment: [[4, 4], [4, -6]]}]
    spawn: {a: Hero, rear: {actor: Foe, position: [-2, -2]}}
    timeline:
      - {at: 0, do: {actor: a, activate: Scaled, point: [1, 1]}}
      - {at: 1, do: {actor: a, activate: Rebound, point: [1, 1]}, expect: {rear: {base: {Health: 100}}}}
      - {at: 2, expect: {rear: {base: {Health: 90}}}}
  - name: a circle mirrors about its normal, with bounce as a formula
    obstacles: [{circle: [-1, 5], radius: 1.4142135623730951}]
    spawn: {a: Hero, p: {actor: Foe, position: [6, 4]}}
    timeline:
      - {at: 0, do: {actor: a, activate: Scaled}}
      - {at: 1, expect: {p: {base: {Health: 90}}}}
  - name: a projectile that starts inside a circle ends there
    obstacles: [{circle: [0, 0], radius: 1, blocks: projectiles}]
    spawn: {a: {actor: Hero, position: [0, 0.5]}, p: {actor: Foe, position: [0, 4]}}
    timeline:
      - {at: 0, do: {actor: a, activate: Rebound}}
      - {at: 1, expect: {p: {base: {Health: 100}}}}
  - name: on_end hits an earlier victim, after its owner has despawned
    spawn: {a: {actor: Hero, attributes: {Power: 3}}, p: {actor: Foe, position: [0, 4]}}
    timeline:
      - {at: 0, do: {actor: a, activate: Flask}}
      - {at: 0.25, do: {actor: a, despawn: true}}
      - {at: 0.5, expect: {p: {base: {Health: 87}}}}
  - name: on_end launches projectiles from the end point along the heading
    spawn: {a: Hero, ahead: {actor: Foe, position: [0, 6.5]}, side: {actor: Foe, position: [2.5, 4]}}
    timeline:
      - {at: 0, do: {actor: a, activate: Cluster}}
      - {at: 1, expect: {ahead: {base: {Health: 90}}, side: {base: {Health: 90}}}}
  - name: on_end of an effect's projectile keeps the effect's source values
    spawn: {a: {actor: Hero, position: [9, 9], attributes: {Power: 7}}, holder: Hero, p: {actor: Foe, position: [0.5, 4]}}
    timeline:
      - {at: 0, do: {actor: holder, apply: Turret, source: a}}
      - {at: 0.25, do: {actor: a, set_base: {Power: 1}}}
      - {at: 1, expect: {p: {base: {Health: 93}}}}
  - name: a hop counts in formulas, and does not follow its target
    spawn:
      a: Hero
      p: {actor: Foe, position: [0, 2.25]}
      dodger: {actor: Foe, position: [4, 2]}
      behind: {actor: Foe, position: [5, 2]}
    timeline:
      - {at: 0, do: {actor: a, activate: Glaive}}
      - {at: 0.75, do: {actor: dodger, move_to: [4, 4]}}
      - {at: 2, expect: {p: {base: {Health: 90}}, dodger: {base: {Health: 100}}, behind: {base: {Health: 89}}}}
  - name: a spread above 360 is still one even ring
    spawn: {a: Hero, front: {actor: Foe, position: [0, 3]}, rear: {actor: Foe, position: [0, -3]}}
    timeline:
      - {at: 0, do: {actor: a, activate: Ring}}
      - {at: 1, expect: {front: {base: {Health: 90}}, rear: {base: {Health: 90}}}}
  - name: height counts only if the delivery, the owner or the actor has one
    spawn: {a: Hero, flat: {actor: Foe, position: [0, 50, 1]}, tall: {actor: Soldier, position: [0, 50, 1]}}
    timeline:
      - at: 0
        do: [{actor: a, activate: Nova}, {actor: a, activate: Curse, target: tall}, {actor: a, activate: Curse, target: flat}]
        expect: {a: {activations: [{Nova: activated}, {Curse: target}, {Curse: activated}]}, flat: {base: {Health: 80}}, tall: {base: {Health: 100}}}
  - name: a height formula and a centre beyond the range refuse the activation
    spawn: {a: Knight, low: {actor: Foe, position: [0, 3, 1]}, high: {actor: Foe, position: [0, 3.5, 1]}}
    timeline:
      - at: 0
        do: [{actor: a, activate: Jab, target: low}, {actor: a, activate: Jab, target: high}, {actor: a, activate: Meteor, point: [0, 13, 1]}]
        expect: {a: {activations: [{Jab: activated}, {Jab: target}, {Meteor: target}]}, low: {base: {Health: 90}}}
  - name: a caster's search skips an actor beyond its height
    spawn: {a: Sentry, flyer: {actor: Foe, position: [0, 9, 1]}, p: {actor: Foe, position: [0, 5]}}
    timeline:
      - {at: 0, expect: {flyer: {base: {Health: 100}}, p: {base: {Health: 90}}}}
  - name: flight is level toward a point with no y, and the slope goes on past a target
    spawn:
      a: Knight
      level: {actor: Foe, position: [9, 1, 0]}
      p: {actor: Foe, position: [0, 3, 2]}
      beyond: {actor: Soldier, position: [0, 8, 8]}
    timeline:
      - {at: 0, do: [{actor: a, activate: Dart, point: [2, 0]}, {actor: a, activate: Dart, point: [0, 3, 2]}]}
      - {at: 1, expect: {level: {base: {Health: 90}}, beyond: {base: {Health: 90}}}}
  - name: homing and hops compute the slope again
    spawn:
      a: Knight
      riser: {actor: Soldier, position: [0, 6]}
      b: {actor: Knight, position: [40, 0]}
      first: {actor: Soldier, position: [40, 3]}
      flyer: {actor: Soldier, position: [44, 6, 3]}
    timeline:
      - {at: 0, do: [{actor: a, activate: Seeker, target: riser}, {actor: b, activate: Skipper}]}
      - {at: 0.5, do: {actor: riser, move_to: [0, 7, 6]}}
      - {at: 2, expect: {riser: {base: {Health: 90}}, flyer: {base: {Health: 90}}}}
  - name: a blast reaches its own radius above the projectile
    spawn: {a: Knight, p: {actor: Soldier, position: [0, 5]}, near: {actor: Foe, position: [1, 3, 5]}, far: {actor: Foe, position: [1, 3.1, 5]}}
    timeline:
      - {at: 0, do: {actor: a, activate: Shell}}
      - {at: 1, expect: {near: {base: {Health: 90}}, far: {base: {Health: 100}}}}
