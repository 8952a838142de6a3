# Edge cases of abilities, costs, cooldowns, triggers, casters and waits.
attribute_sets:
  Stats: {Mana: 10, Log: 0, Count: 0, Health: {base: 100, min: 0}}
actors:
  Plain: {}
  Able:
    abilities:
      - Lone
      - Rival
      - Guard
      - Windup
      - Dear
      - Free
      - Dodge
      - Sized
      - Pay
      - Cast
      - Choosy
      - Refund
      - Quick
      - Claim
  Wired: {abilities: [Second, First]}
  Rapid: {abilities: Free, casters: {ability: Free, every: 0.1}}
  Seeker:
    team: 1
    abilities: [Swing, Bomb, Free]
    casters:
      - {ability: Swing, auto: true, target: nearest}
      - {ability: Bomb, auto: true, target: nearest}
  Curious: {team: 1, abilities: Choosy, casters: {ability: Choosy, every: 0.5, target: nearest}}
  Waiter: {abilities: [Early, Cutter, Laps, Old, Young, Holder, Sender, Heard, Blink]}
effects:
  Write: {modifiers: {attribute: Log, override: target.Log * 10 + caller.Digit}}
  WriteEvent: {modifiers: {attribute: Log, override: target.Log * 10 + caller.event}}
  One: {modifiers: {attribute: Log, override: target.Log * 10 + 1}}
  Two: {modifiers: {attribute: Log, override: target.Log * 10 + 2}}
  Mark: {modifiers: {attribute: Count, add: 1}}
  Braced: {duration: infinite, stacking: {}}
  Scaled: {duration: infinite, modifiers: {attribute: Count, add: level * caller.Digit}}
  Toll: {require: State.Never, chance: 0, modifiers: {attribute: Mana, add: -4}, cues: Cue.Toll}
  Rich: {duration: infinite, modifiers: {attribute: Mana, add: 100}}
  Poor: {duration: infinite, modifiers: {attribute: Mana, add: -8}}
  Reset: {remove_effects: Cooldown.Dodge}
  NeedsTag: {require: State.Busy, modifiers: {attribute: Count, add: source.Mana}}
montages:
  Long: {clips: [{length: 5}]}
abilities:
  Lone:
    instancing: per_execution
    stay_active: true
    tags: Ability.Lone
    block_abilities: Ability.Lone
  Rival:
    instancing: per_execution
    stay_active: true
    tags: Ability.Rival
    cancel_abilities: Ability
  Guard: {stay_active: true, while_active: [Braced, Scaled]}
  Windup:
    commit: explicit
    cost: {Mana: 8}
    montages: Long
    owned_tags: State.Busy
    block_abilities: Ability
    stay_active: true
  Dear: {cost: Toll}
  Free: {cooldown: 0}
  Dodge: {cooldown: {duration: 2, charges: 2, tags: Cooldown.Dodge}}
  Sized: {cost: {Mana: {caller: Price}}, cooldown: {caller: Rest}, blocked_by: State.Off}
  Pay: {cost: {Mana: 4}}
  Refund: {cost: {Mana: -5}}
  Cast: {cost: {Mana: 4}, owned_tags: State.Busy, self_effects: NeedsTag}
  Choosy: {require_target: State.Wet}
  Quick: {commit: explicit, cooldown: 1, self_effects: Mark}
  Claim: {cooldown: {duration: 1 - level, tags: Cooldown.Claim}}
  First: {triggers: [{event: Event.B}, {event: Event.A}], self_effects: WriteEvent}
  Second: {triggers: [{event: Event.A}], self_effects: WriteEvent}
  Swing: {cooldown: 9, delivery: {shape: arc, radius: 2, angle: 10, effects: Mark}}
  Bomb: {cooldown: 9, delivery: {shape: area, center: target, range: 6, radius: 1, effects: One}}
  Early: {waits: [{event: Event.A, do: {apply: One}}, {effect_applied: Mark, do: {apply: Two}}]}
  Cutter: {waits: {delay: 0, do: [{apply: One}, end, {apply: Two}]}}
  Laps: {waits: {delay: 0.1, repeat: true, do: {apply: Mark}}}
  Old: {waits: [{tag_present: State.Go, do: {apply: One}}]}
  Young: {waits: [{tag_present: State.Go, do: {apply: Two}}]}
  Holder: {input: use, waits: {input_held: 0.5, repeat: true, do: {apply: Mark}}}
  Sender: {waits: {delay: 0, do: [{send: Event.Sent}, end]}}
  Heard: {triggers: {event: Event.Sent}, self_effects: WriteEvent, delivery: {effects: Mark}}
  Blink:
    waits:
      - {tag_added: State.Go, repeat: true, do: {apply: Mark}}
      - {tag_absent: State.Go, do: {apply: One}}
scenarios:
  - name: for blocking and cancelling, another instance is another ability
    spawn: {a: Able, b: Able}
    timeline:
      - at: 0
        do:
          - {actor: a, activate: Lone}
          - {actor: a, activate: Lone}
          - {actor: b, activate: Rival}
          - {actor: b, activate: Rival}
        expect:
          a: {activations: [{Lone: activated}, {Lone: blocked}], running: Lone}
          b: {activations: [{Rival: activated}, {Rival: activated}], running: Rival}
  - name: its effects use its level and values, and ending takes one stack of each
    spawn: {a: Able}
    timeline:
      - {at: 0, do: {actor: a, apply: Braced}}
      - at: 0.25
        do: {actor: a, activate: Guard, level: 3, values: {Digit: 2}}
        expect: {a: {stacks: {Braced: 2}, attributes: {Count: 6}}}
      - {at: 0.5, do: {actor: a, cancel: Guard}, expect: {a: {stacks: {Braced: 1, Scaled: 0}}}}
  - name: a second commit, or one with nothing running, produces no result
    spawn: {a: Able}
    timeline:
      - {at: 0, do: {actor: a, commit: Windup}, expect: {a: {activations: []}}}
      - at: 0.25
        do: [{actor: a, activate: Windup}, {actor: a, activate: Lone}]
        expect: {a: {activations: [{Windup: activated}, {Lone: activated}], lacks: State.Busy}}
      - at: 0.5
        do:
          - {actor: a, commit: Windup}
          - {actor: a, commit: Windup}
          - {actor: a, commit: Lone}
          - {actor: a, activate: Rival}
        expect: {a: {activations: [{Windup: committed}, {Rival: blocked}], attributes: {Mana: 2}}}
  - name: a refused commit stops the montage
    spawn: {a: Able}
    timeline:
      - {at: 0, do: {actor: a, activate: Windup}}
      - at: 0.25
        do: [{actor: a, activate: Pay}, {actor: a, commit: Windup}]
        expect:
          a:
            running: []
            montage: {name: null}
            montage_events: [{blending_out: Long}, {interrupted: Long}]
  - name: with no waits an explicit ability runs until it commits
    spawn: {a: Able}
    timeline:
      - at: 0
        do: {actor: a, activate: Quick}
        expect: {a: {running: Quick, cooldown: {Quick: 0}}}
      - at: 1
        do: {actor: a, commit: Quick}
        expect: {a: {running: [], attributes: {Count: 1}, cooldown: {Quick: 1}}}
  - name: a cost effect skips its requirements and chance
    spawn: {a: Able}
    timeline:
      - at: 0
        do: {actor: a, activate: Dear}
        expect: {a: {attributes: {Mana: 6}, refused: [], cues: [{Cue.Toll: executed}]}}
  - name: a cost must fit base and current alike, and one that raises always fits
    spawn:
      rich: {actor: Able, attributes: {Mana: 3}}
      poor: Able
      broke: {actor: Able, attributes: {Mana: -20}}
    timeline:
      - {at: 0, do: [{actor: rich, apply: Rich}, {actor: poor, apply: Poor}]}
      - at: 0.25
        do:
          - {actor: rich, activate: Pay}
          - {actor: poor, activate: Pay}
          - {actor: broke, activate: Refund}
        expect:
          rich: {activations: [{Pay: cost}]}
          poor: {activations: [{Pay: cost}]}
          broke: {attributes: {Mana: -15}}
  - name: a cooldown of 0 or less is none
    spawn: {a: Able}
    timeline:
      - at: 0
        do:
          - {actor: a, activate: Free}
          - {actor: a, activate: Free}
          - {actor: a, activate: Claim, level: 2}
        expect:
          a:
            activations: [{Free: activated}, {Free: activated}, {Claim: activated}]
            refused: []
            lacks: Cooldown
  - name: removing a cooldown restores every charge, even while one is left
    spawn: {a: Able}
    timeline:
      - at: 0
        do: [{actor: a, activate: Dodge}, {actor: a, apply: Reset}]
        expect: {a: {cooldown: {Dodge: 0}, lacks: Cooldown}}
      - at: 0.25
        do: [{actor: a, activate: Dodge}, {actor: a, activate: Dodge}, {actor: a, apply: Reset}]
        expect: {a: {activations: [{Dodge: activated}, {Dodge: activated}], lacks: Cooldown}}
      - at: 0.5
        do: [{actor: a, activate: Dodge}, {actor: a, activate: Dodge}, {actor: a, activate: Dodge}]
        expect:
          a:
            activations: [{Dodge: activated}, {Dodge: activated}, {Dodge: cooldown}]
            cooldown: {Dodge: 2}
  - name: an added cooldown tag is a cooldown
    spawn: {a: Able}
    timeline:
      - {at: 0, do: {actor: a, add_tag: Cooldown.Dodge.Forced}}
      - {at: 0.25, do: {actor: a, activate: Dodge}, expect: {a: {activations: [{Dodge: cooldown}]}}}
  - name: a value missing for the cost or the cooldown refuses before the cost and the tags
    spawn: {a: Able}
    timeline:
      - {at: 0, do: {actor: a, add_tag: State.Off}}
      - at: 0.25
        do:
          - {actor: a, activate: Sized, values: {Price: 99}}
          - {actor: a, activate: Sized, values: {Rest: 1}}
          - {actor: a, activate: Sized, values: {Price: 99, Rest: 1}}
          - {actor: a, activate: Sized, values: {Price: 1, Rest: 1}}
        expect:
          a:
            activations:
              - {Sized: missing_value}
              - {Sized: missing_value}
              - {Sized: cost}
              - {Sized: blocked}
  - name: self effects come after the cost and after the owned tags
    spawn: {a: Able}
    timeline:
      - at: 0
        do: {actor: a, activate: Cast}
        expect: {a: {attributes: {Count: 6}, lacks: State.Busy}}
  - name: require_target needs a target that matches
    spawn: {a: Able, wet: Plain}
    timeline:
      - {at: 0, do: {actor: wet, add_tag: State.Wet}}
      - at: 0.25
        do:
          - {actor: a, activate: Choosy}
          - {actor: a, activate: Choosy, target: a}
          - {actor: a, activate: Choosy, target: wet}
        expect: {a: {activations: [{Choosy: target}, {Choosy: target}, {Choosy: activated}]}}
  - name: triggers go by ability in grant order, then by listed trigger, then by event
    runtime: batch
    spawn: {a: Wired}
    timeline:
      - at: 0
        do:
          - {actor: a, send: Event.A, magnitude: 1}
          - {actor: a, send: Event.B, magnitude: 2}
          - {actor: a, send: Event.A, magnitude: 3}
      - {at: 0.25, expect: {a: {attributes: {Log: 13213}}}}
  - name: a timed caster requests activation once a frame at most
    spawn: {a: Rapid}
    timeline:
      - {at: 0, expect: {a: {activations: []}}}
      - {at: 0.25, expect: {a: {activations: [{Free: activated}]}}}
  - name: a caster's query radius is an arc's radius and an aimed area's range
    spawn: {a: Seeker, b: {actor: Plain, position: [6.5, 0]}}
    timeline:
      - {at: 0, expect: {a: {activations: []}}}
      - at: 0.25
        do: {actor: b, move_to: [6, 0]}
        expect: {a: {activations: [{Bomb: activated}]}, b: {attributes: {Log: 1}}}
      - at: 0.5
        do: {actor: b, move_to: [2, 0]}
        expect: {a: {activations: [{Swing: activated}]}, b: {attributes: {Count: 1}}}
  - name: with no delivery a caster aims at the nearest enemy, however far
    spawn: {a: Curious, b: {actor: Plain, position: [900, 0]}}
    timeline:
      - {at: 0, do: {actor: b, add_tag: State.Wet}}
      - {at: 0.5, expect: {a: {activations: [{Choosy: activated}]}}}
  - name: waits are evaluated in the frame of activation, and see that frame's events and effects
    spawn: {a: Waiter}
    timeline:
      - {at: 0, do: [{actor: a, send: Event.A}, {actor: a, apply: Mark}]}
      - {at: 0.25, do: {actor: a, activate: Early}, expect: {a: {attributes: {Log: 0}}}}
      - at: 0.5
        do:
          - {actor: a, end: Early}
          - {actor: a, send: Event.A}
          - {actor: a, apply: Mark}
          - {actor: a, activate: Early}
        expect: {a: {attributes: {Log: 12}}}
  - name: once the ability ends, the rest of a list is dropped
    spawn: {a: Waiter}
    timeline:
      - {at: 0, do: {actor: a, activate: Cutter}, expect: {a: {attributes: {Log: 1}, running: []}}}
  - name: a repeating delay acts once indefinitelyy interval, even in one step
    spawn: {a: Waiter}
    timeline:
      - {at: 0, do: {actor: a, activate: Laps}}
      - {at: 0.25, expect: {a: {attributes: {Count: 2}}}}
      - {at: 0.5, expect: {a: {attributes: {Count: 5}}}}
  - name: waits act by the oldest running ability first
    spawn: {a: Waiter}
    timeline:
      - at: 0
        do: [{actor: a, activate: Young}, {actor: a, activate: Old}, {actor: a, add_tag: State.Go}]
        expect: {a: {attributes: {Log: 21}}}
  - name: a repeating hold starts its count again
    spawn: {a: Waiter}
    timeline:
      - {at: 0, do: {actor: a, press: use}}
      - {at: 1, do: {actor: a, activate: Holder}, expect: {a: {attributes: {Count: 0}}}}
      - {at: 1.75, expect: {a: {attributes: {Count: 1}}}}
      - {at: 2, expect: {a: {attributes: {Count: 2}}}}
  - name: the owner instigates a wait's event, whose magnitude is 0
    runtime: batch
    spawn: {a: {actor: Waiter, attributes: {Log: 1}}}
    timeline:
      - {at: 0, do: {actor: a, activate: Sender}, expect: {a: {events: Event.Sent}}}
      - at: 0.25
        expect: {a: {attributes: {Log: 10, Count: 1}, activations: [{Heard: activated}]}}
  - name: tag_added sees each change between two evaluations, and tag_absent holds immediately
    spawn: {a: Waiter}
    timeline:
      - {at: 0, do: [{actor: a, activate: Blink}], expect: {a: {attributes: {Log: 1}}}}
      - {at: 0.25, do: {actor: a, add_tag: State.Go}}
      - {at: 0.5, do: {actor: a, add_tag: State.Go}}
      - at: 0.75
        do: [{actor: a, remove_tag: State.Go}, {actor: a, remove_tag: State.Go}]
        expect: {a: {attributes: {Count: 1}}}
      - {at: 1, do: {actor: a, add_tag: State.Go}, expect: {a: {attributes: {Count: 2}}}}
