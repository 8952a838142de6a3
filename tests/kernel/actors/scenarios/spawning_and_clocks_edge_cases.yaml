# Effects that deliver, spawning, pushes, groups of modifiers, and per-actor clocks.
attribute_sets:
  Stats: {Health: 100, Power: 10, Speed: 10, Count: 0}
actors:
  Hero: {team: 1, abilities: [Zap, Call, Slow, Blast]}
  Foe: {team: 2}
  Wolf: {effects: [Howl]}
montages:
  Long: {clips: [{length: 5}]}
effects:
  Mark: {modifiers: {attribute: Count, add: 1}}
  Bolt:
    modifiers: {attribute: Health, add: -source.Power - hop}
    on_execute: [{deliver: {shape: nearest, range: 6, effects: [Bolt], hops: 3}}]
  Spark: {modifiers: {attribute: Count, add: 1 + hop}}
  Starter: {conditional: {deliver: {shape: nearest, range: 6, effects: Spark, hops: 2}}}
  Bomb:
    duration: 1
    on_expire: {deliver: {shape: area, radius: 2, include_self: true, effects: Sting}}
  Sting: {modifiers: {attribute: Health, add: -source.Power * level}}
  Nails: {conditional: {deliver: {shape: projectile, speed: 40, range: 10, effects: Sting}}}
  Howl:
    duration: infinite
    period: 0.25
    on_execute: [{deliver: {shape: area, radius: 1, effects: Mark}}, {effect: Mark, to: owner}]
  Egg: {duration: 0.5, on_expire: {spawn: Wolf, lifetime: 0.5}}
  Vanish: {conditional: despawn, cues: Cue.Poof}
  Shove: {duration: 1, push: {distance: 4}}
  Hook: {duration: 0.5, push: {distance: -2}}
  Mud: {duration: 3, modifiers: {attribute: Speed, add: -2, group: Pace}}
  Wind: {duration: 2, modifiers: {attribute: Speed, add: 2, group: Pace}}
  Gale: {duration: 1, inhibited_by: State.Off, modifiers: {attribute: Speed, add: 5, group: Pace}}
  Twice:
    duration: 9
    modifiers:
      - {attribute: Speed, multiply: 2, group: Pace}
      - {attribute: Power, add: 1, group: Pace}
  Boots:
    duration: 9
    modifiers: [{attribute: Speed, add: 1, group: Gear}, {attribute: Speed, add: 1}]
abilities:
  Zap: {delivery: {effects: Bolt}}
  Call: {waits: {delay: 0, do: [{spawn: Wolf, at: point, lifetime: 20}, end]}}
  Slow: {cooldown: 2, montages: Long, waits: {delay: 1, do: [{apply: Mark}, end]}}
  Blast: {delivery: {shape: area, center: target, radius: 3, effects: Shove}}
scenarios:
  - name: an effect that delivers itself chains for its hops and skips earlier targets
    runtime: batch
    spawn:
      hero: Hero
      one: {actor: Foe, position: [0, 10]}
      two: {actor: Foe, position: [0, 11]}
      three: {actor: Foe, position: [0, 14]}
      four: {actor: Foe, position: [0, 19]}
      five: {actor: Foe, position: [0, 20]}
    timeline:
      - at: 0
        do: {actor: hero, activate: Zap, target: one}
        expect: {one: {attributes: {Health: 90}}, two: {attributes: {Health: 100}}}
      - {at: 0.25, expect: {two: {attributes: {Health: 89}}, three: {attributes: {Health: 100}}}}
      - at: 3
        expect:
          one: {attributes: {Health: 90}}
          two: {attributes: {Health: 89}}
          three: {attributes: {Health: 88}}
          four: {attributes: {Health: 87}}
          five: {attributes: {Health: 100}}
  - name: an effect's delivery repeats automatically for its hops
    spawn:
      hero: Hero
      one: {actor: Foe, position: [0, 1]}
      two: {actor: Foe, position: [0, 2]}
      three: {actor: Foe, position: [0, 4]}
      four: {actor: Foe, position: [0, 5]}
    timeline:
      - {at: 0, do: {actor: one, apply: Starter, source: hero}}
      - at: 3
        expect:
          one: {attributes: {Count: 0}}
          two: {attributes: {Count: 2}}
          three: {attributes: {Count: 3}}
          four: {attributes: {Count: 0}}
  - name: an effect delivers from its owner with its source's team, snapshots and level
    spawn:
      hero: Hero
      holder: {actor: Foe, position: [0, 9]}
      near: {actor: Foe, position: [0, 10]}
      ally: {actor: Hero, position: [0, 8]}
    timeline:
      - {at: 0, do: {actor: holder, apply: Bomb, source: hero, level: 2}}
      - {at: 0.5, do: {actor: hero, despawn: true}}
      - at: 1
        expect:
          holder: {attributes: {Health: 80}}
          near: {attributes: {Health: 80}}
          ally: {attributes: {Health: 100}}
  - name: an effect can launch a projectile from its owner
    spawn:
      hero: Hero
      holder: {actor: Foe, position: [5, 0]}
      behind: {actor: Foe, position: [5, 5]}
    timeline:
      - {at: 0, do: {actor: holder, apply: Nails, source: hero}}
      - {at: 1, expect: {holder: {attributes: {Health: 100}}, behind: {attributes: {Health: 90}}}}
  - name: a spawn requested by a wait is processed in the next frame, with the team and an owner
    runtime: batch
    spawn: {hero: Hero, foe: {actor: Foe, position: [0, 9]}, ally: {actor: Hero, position: [0, 9]}}
    timeline:
      - {at: 0, do: {actor: hero, activate: Call, point: [0, 9]}}
      - {at: 0.25, expect: {foe: {attributes: {Count: 0}}}}
      - at: 0.5
        expect:
          foe: {attributes: {Count: 1}}
          ally: {attributes: {Count: 0}}
          hero: {attributes: {Count: 1}}
      - {at: 25, expect: {foe: {attributes: {Count: 79}}}}
  - name: an effect spawns at its owner, for its source
    spawn: {hero: Hero, foe: {actor: Foe, position: [0, 9]}}
    timeline:
      - {at: 0, do: {actor: foe, apply: Egg, source: hero}}
      - {at: 3, expect: {foe: {attributes: {Count: 1}}, hero: {attributes: {Count: 1}}}}
  - name: despawn waits for the next frame
    spawn: {foe: Foe}
    timeline:
      - at: 0
        do: [{actor: foe, apply: Vanish}, {actor: foe, apply: Mark}]
        expect: {foe: {alive: true, attributes: {Count: 1}, cues: [{Cue.Poof: executed}]}}
      - at: 0.25
        do: {actor: foe, apply: Mark}
        expect: {foe: {alive: false, refused: [{Mark: gone}]}}
  - name: a push is reported in the owner's space, and moves nothing by default
    dt: 0.75
    spawn: {hero: Hero, foe: {actor: Foe, position: [0, 3], yaw: 1.5707963267948966}}
    timeline:
      - {at: 0, do: {actor: foe, apply: Shove, source: hero}}
      - at: 0.75
        expect: {foe: {root_motion: {delta: [-3, 0, 0], active: true}, position: [0, 3]}}
      - {at: 1.5, expect: {foe: {root_motion: {delta: [-1, 0, 0]}}}}
      - {at: 2.25, expect: {foe: {root_motion: {active: false}}}}
  - name: a negative push pulls, and an area pushes from its centre
    apply_root_motion: true
    spawn:
      hero: Hero
      pulled: {actor: Foe, position: [3, 4]}
      blown: {actor: Foe, position: [0, 20]}
    timeline:
      - at: 0
        do:
          - {actor: pulled, apply: Hook, source: hero}
          - {actor: hero, activate: Blast, point: [0, 22]}
      - {at: 2, expect: {pulled: {position: [1.8, 2.4]}, blown: {position: [0, 16]}}}
  - name: in a group the farthest from neutral counts, the oldest on a tie, and none that is off
    spawn: {a: Foe}
    timeline:
      - at: 0
        do: [{actor: a, apply: Mud}, {actor: a, apply: Wind}]
        expect: {a: {attributes: {Speed: 8}}}
      - {at: 0.25, do: {actor: a, apply: Gale}, expect: {a: {attributes: {Speed: 15}}}}
      - {at: 0.5, do: {actor: a, add_tag: State.Off}, expect: {a: {attributes: {Speed: 8}}}}
  - name: groups are distinguished by attribute, operation and name
    spawn: {a: Foe}
    timeline:
      - at: 0
        do: [{actor: a, apply: Wind}, {actor: a, apply: Twice}, {actor: a, apply: Boots}]
        expect: {a: {attributes: {Speed: 28, Power: 11}}}
  - name: advancing a per-actor clock moves one actor's cooldowns, waits and montages
    clock: per_actor
    spawn: {a: Hero, b: Hero}
    timeline:
      - {at: 0, do: [{actor: a, activate: Slow}, {actor: b, activate: Slow}]}
      - at: 3
        do: {actor: a, advance: 0.5}
        expect: {a: {montage: {position: 0.5}, running: Slow}}
      - at: 4
        do: {actor: a, advance: 0.5}
        expect:
          a: {attributes: {Count: 1}, cooldown: {Slow: 1}, running: []}
          b: {attributes: {Count: 0}, cooldown: {Slow: 2}, montage: {position: 0}}
