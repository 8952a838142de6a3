# Magnitudes in place of numbers, states, casting, and values fixed at firing.
attribute_sets:
  Stats: {Health: 100, Speed: 1, Combo: 2, Count: 0, Out: 0}
states:
  State.Dead: {when: target.Health <= 0, untargetable: true}
  State.Low: {when: target.Health < 30}
  State.Hidden: {untargetable: true}
actors:
  Plain:
    team: 1
    abilities:
      - Ticks
      - Play
      - Sense
      - Nova
      - Falloff
      - Cast
      - Window
      - Finisher
      - Barrage
      - Touch
      - Panic
      - Shot
      - Gated
      - Prompt
  Foe: {team: 2}
  Timer: {abilities: Touch, casters: {ability: Touch, every: 1 / source.Speed, target: self}}
  Aimer:
    team: 1
    abilities: [Touch, Wedge]
    casters: [{ability: Touch, input: one}, {ability: Wedge, held: two}]
  Hunter: {team: 1, abilities: Near, casters: {ability: Near, auto: true, target: nearest}}
montages:
  Quick: {rate: source.Speed, clips: [{length: 2}]}
  Swing:
    clips: [{length: 2}]
    notify_states: [{name: Window, from: 0.5, to: 1, grant_tags: State.Window}]
effects:
  Mark: {modifiers: {attribute: Count, add: 1}}
  Ramp: {duration: 3, period: 1, modifiers: {attribute: Out, add: elapsed}}
  Swell: {duration: 3, modifiers: {attribute: Out, add: {formula: 2 * elapsed, live: true}}}
  Far: {modifiers: {attribute: Out, override: distance}}
  Note: {modifiers: {attribute: Out, add: caller.Damage}}
  Hurt:
    modifiers: {attribute: Health, add: -60}
    conditional: {effect: Mark, when: gained("State.Dead")}
    on_execute: {effect: Credit, to: source, values: {Kills: gained("State.Dead")}}
  Credit: {modifiers: {attribute: Out, add: caller.Kills + 10 * gained("State.Dead")}}
  Frail: {duration: 1, modifiers: {attribute: Health, add: -100}}
  Regen: {duration: infinite, remove_when: State.Dead}
  Stun: {duration: 1, grant_tags: State.Control.Stun}
  Left: {duration: 5, stacking: {}, modifiers: {attribute: Out, add: target.remaining("Left")}}
abilities:
  Ticks: {waits: {delay: 1 / source.Speed, repeat: true, do: {apply: Mark}}}
  Play: {montages: Quick}
  Sense: {waits: {attribute_below: {Health: source.Combo * 10}, do: end}}
  Nova: {delivery: {shape: area, radius: source.Combo, effects: Mark}}
  Near: {delivery: {shape: nearest, range: 9, effects: Mark}}
  Wedge: {delivery: {shape: arc, radius: 9, angle: 10, effects: Mark}}
  Falloff: {delivery: {shape: area, center: target, radius: 9, effects: Far}}
  Touch: {delivery: {effects: Mark}}
  Panic: {triggers: {tag_present: State.Low}, stay_active: true}
  Cast:
    commit: explicit
    cost: {Combo: 2}
    cancelled_by: State.Control
    on_activate: {effect: Note, values: {Damage: source.Combo}}
    stay_active: true
  Prompt: {cost: {Combo: 2}, on_activate: {effect: Note, values: {Damage: source.Combo}}}
  Window:
    montages: Swing
    input: use
    waits: {input_pressed: true, require: State.Window, buffer: 0.25, do: {apply: Mark}}
  Gated: {waits: {delay: 0.5, require: State.Go, do: end}}
  Finisher:
    values: {Damage: 20 * source.Combo}
    cost: {Combo: source.Combo}
    delivery: {effects: Note}
  Barrage:
    values: {Damage: source.Combo}
    waits: {delay: 1, repeat: true, do: deliver}
    delivery: {effects: Note}
  Shot:
    waits: {delay: 1, do: [deliver, end]}
    delivery: {shape: arc, radius: 9, angle: 10, effects: Mark}
scenarios:
  - name: a delay and a caster's interval are read when each starts or repeats
    spawn: {a: Plain, b: Timer}
    timeline:
      - at: 0
        do:
          - {actor: a, activate: Ticks}
          - {actor: a, set_base: {Speed: 4}}
          - {actor: b, set_base: {Speed: 4}}
      - {at: 0.75, expect: {a: {attributes: {Count: 0}}, b: {attributes: {Count: 0}}}}
      - {at: 1.5, expect: {a: {attributes: {Count: 3}}, b: {attributes: {Count: 3}}}}
  - name: a montage's rate, a threshold and a radius are read as each starts
    spawn:
      a: {actor: Plain, attributes: {Speed: 2}}
      near: {actor: Foe, position: [0, 2]}
      far: {actor: Foe, position: [0, 3]}
    timeline:
      - at: 0
        do:
          - {actor: a, activate: Play}
          - {actor: a, activate: Sense}
          - {actor: a, activate: Nova}
          - {actor: a, set_base: {Speed: 1, Combo: 9, Health: 50}}
        expect: {near: {attributes: {Count: 1}}, far: {attributes: {Count: 0}}}
      - {at: 0.5, expect: {a: {montage: {position: 1}, running: Sense}}}
  - name: elapsed is the period's own time, whatever the step
    dt: 10
    spawn: {a: Plain}
    timeline:
      - {at: 0, do: {actor: a, apply: Ramp}}
      - {at: 10, expect: {a: {attributes: {Out: 6}}}}
  - name: a live formula that reads nothing but elapsed is computed in every frame
    spawn: {a: Plain}
    timeline:
      - {at: 1, do: {actor: a, apply: Swell}, expect: {a: {attributes: {Out: 0}}}}
      - {at: 2.5, expect: {a: {attributes: {Out: 3}}}}
      - {at: 4, expect: {a: {attributes: {Out: 0}}}}
  - name: distance is from the source, or from the centre of the area that hit
    spawn: {a: Plain, b: {actor: Foe, position: [3, 4]}}
    timeline:
      - {at: 0, do: {actor: b, apply: Far, source: a}, expect: {b: {attributes: {Out: 5}}}}
      - at: 0.25
        do: {actor: a, activate: Falloff, point: [3, 6]}
        expect: {b: {attributes: {Out: 2}}}
  - name: remaining is as before this application
    spawn: {a: Plain}
    timeline:
      - {at: 0, do: {actor: a, apply: Left}, expect: {a: {attributes: {Out: 0}}}}
      - at: 2
        do: {actor: a, apply: Left}
        expect: {a: {attributes: {Out: 3}, remaining: {Left: 5}}}
  - name: a state is owned while its formula holds, from spawn on, and acts like any tag
    runtime: batch
    spawn: {a: Plain, b: {actor: Foe, attributes: {Health: 0}}}
    timeline:
      - at: 0
        do: [{actor: a, apply: Regen}, {actor: a, apply: Frail}, {actor: a, remove_tag: State.Dead}]
        expect: {a: {has: [State.Dead, State.Low], stacks: {Regen: 0}}, b: {has: State.Dead}}
      - {at: 0.25, expect: {a: {running: Panic}}}
      - {at: 1, expect: {a: {lacks: State}}}
      - {at: 1.25, expect: {a: {running: []}}}
  - name: gained is true only after the execution that caused the state
    spawn: {a: Plain, b: Foe}
    timeline:
      - at: 0
        do: {actor: b, apply: Hurt, source: a}
        expect: {b: {attributes: {Count: 0}}, a: {attributes: {Out: 0}}}
      - at: 0.25
        do: [{actor: b, apply: Hurt, source: a}, {actor: b, apply: Hurt, source: a}]
        expect: {b: {attributes: {Count: 1}}, a: {attributes: {Out: 1}}}
  - name: deliveries and casters skip an actor while it is untargetable
    spawn:
      a: Hunter
      dead: {actor: Foe, attributes: {Health: 0}}
      hidden: {actor: Foe, position: [0, 20]}
    timeline:
      - {at: 0, do: {actor: hidden, add_tag: State.Hidden.Deep}, expect: {a: {activations: []}}}
      - at: 0.25
        do: [{actor: hidden, move_to: [0, 1]}, {actor: hidden, remove_tag: State.Hidden.Deep}]
        expect: {a: {activations: []}}
      - at: 0.5
        expect: {hidden: {attributes: {Count: 1}, lacks: State}, dead: {attributes: {Count: 0}}}
  - name: on_activate runs before any commit, and cancelled_by takes child tags
    spawn: {a: Plain, b: Plain}
    timeline:
      - at: 0
        do: [{actor: a, activate: Cast}, {actor: b, activate: Prompt}]
        expect: {a: {attributes: {Out: 2, Combo: 2}}, b: {attributes: {Out: 2, Combo: 0}}}
      - {at: 0.25, do: {actor: a, apply: Stun}, expect: {a: {running: []}}}
      - at: 0.5
        do: {actor: a, activate: Cast}
        expect: {a: {activations: [{Cast: blocked}], attributes: {Out: 2}}}
  - name: a wait is not consumed while its requirement fails
    spawn: {a: Plain}
    timeline:
      - {at: 0, do: {actor: a, activate: Gated}}
      - {at: 1, expect: {a: {running: Gated}}}
      - {at: 2, do: {actor: a, add_tag: State.Go}, expect: {a: {running: []}}}
  - name: a press is remembered for the buffer, and a notify state grants its tags while open
    spawn: {early: Plain, timely: Plain}
    timeline:
      - {at: 0, do: [{actor: early, activate: Window}, {actor: timely, activate: Window}]}
      - at: 0.25
        do:
          - {actor: timely, press: use}
          - {actor: early, press: use}
          - {actor: early, montage: {rate: 0.5}}
      - {at: 0.5, expect: {timely: {attributes: {Count: 1}, has: State.Window}}}
      - at: 1
        expect: {timely: {lacks: State.Window}, early: {attributes: {Count: 0}, has: State.Window}}
      - {at: 1.25, do: {actor: early, cancel: Window}, expect: {early: {lacks: State.Window}}}
  - name: values are computed before the cost, and the request's own win
    spawn: {a: Plain, b: Foe}
    timeline:
      - at: 0
        do: {actor: a, activate: Finisher, target: b}
        expect: {b: {attributes: {Out: 40}}, a: {attributes: {Combo: 0}}}
      - at: 0.25
        do: {actor: a, activate: Finisher, target: b, values: {Damage: 1}}
        expect: {b: {attributes: {Out: 41}}}
  - name: values are computed again at each deliver
    spawn: {a: Plain, given: Plain, b: Foe, c: Foe}
    timeline:
      - at: 0
        do:
          - {actor: a, activate: Barrage, target: b}
          - {actor: given, activate: Barrage, target: c, values: {Damage: 7}}
      - {at: 1.25, do: {actor: a, set_base: {Combo: 50}}, expect: {b: {attributes: {Out: 2}}}}
      - {at: 2.25, expect: {b: {attributes: {Out: 52}}, c: {attributes: {Out: 14}}}}
  - name: casters use the actor's aim, and a held one requests activation while its button is down
    spawn: {a: Aimer, b: {actor: Foe, position: [3, 0]}}
    timeline:
      - at: 0
        do: [{actor: a, aim: b}, {actor: a, press: one}]
        expect: {b: {attributes: {Count: 1}}}
      - {at: 0.25, do: [{actor: a, aim: [9, 0]}, {actor: a, press: two}]}
      - {at: 0.75, do: {actor: a, release: two}}
      - {at: 1, expect: {b: {attributes: {Count: 3}}}}
  - name: deliver uses the aim when the request gave no target
    spawn: {a: Plain, b: {actor: Foe, position: [3, 0]}}
    timeline:
      - {at: 0, do: {actor: a, activate: Shot}}
      - {at: 0.5, do: {actor: a, aim: [1, 0]}}
      - {at: 1.25, expect: {b: {attributes: {Count: 1}}}}
