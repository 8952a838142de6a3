# Edge cases of tags, attributes, magnitudes and formulas.
attribute_sets:
  Stats:
    Health: {base: 100, min: 0, max: MaxHealth}
    MaxHealth: 100
    Floored: {base: 20, min: 10, max: Ceiling}
    Ceiling: 50
    Speed: 10
    Power: 10
    Out: 0
    Other: 0
    Double: {derived: Power * 2}
    Quad: {derived: Double * 2, max: 60}
actors:
  Plain: {}
  Tagged: {tags: [State.Wet], effects: [Vigour]}
effects:
  Soak: {duration: infinite, grant_tags: State.Wet}
  Never: {require: {any: []}}
  Always: {require: {all: [], none: []}}
  Both: {require: [State.Wet, State.Cold]}
  Half: {duration: infinite, modifiers: {attribute: Speed, compound: 0.5}}
  Pin: {duration: 1, modifiers: [{attribute: Speed, override: 7}, {attribute: Speed, override: 9}]}
  Sink: {duration: 1, modifiers: {attribute: Ceiling, override: 5}}
  Vigour: {duration: infinite, tags: Buff.Life, modifiers: {attribute: MaxHealth, add: 50}}
  Valour:
    duration: infinite
    remove_effects: Buff.Life
    modifiers: {attribute: MaxHealth, add: 40}
  Stance: {duration: infinite, ongoing: State.Wet, modifiers: {attribute: MaxHealth, add: 50}}
  OtherStance:
    duration: infinite
    inhibited_by: State.Wet
    modifiers: {attribute: MaxHealth, add: 50}
  Shrink: {modifiers: [{attribute: Health, add: -30}, {attribute: MaxHealth, add: -50}]}
  Mixed:
    modifiers:
      - {attribute: Speed, add: 2}
      - {attribute: Speed, multiply: 3}
      - {attribute: Speed, divide: 2}
      - {attribute: Speed, compound: 0.5}
  Strong: {duration: 1, tags: Buff.Might, modifiers: {attribute: Power, add: 10}}
  Steal:
    remove_effects: Buff.Might
    modifiers:
      - {attribute: Out, override: {capture: target.Power}}
      - {attribute: Other, override: target.Power}
  OwnSteal: {remove_effects: Buff.Might, modifiers: {attribute: Out, override: source.Power}}
  Watch:
    duration: 2
    period: 1
    modifiers:
      - {attribute: Out, add: {capture: target.Power}}
      - {attribute: Other, add: target.Power}
  Held: {duration: infinite, stacking: {}, modifiers: {attribute: Out, add: target.Power * stacks}}
  Follow:
    duration: infinite
    modifiers: {attribute: Out, add: {formula: target.Power, live: true}}
  Huge:
    modifiers:
      - {attribute: Out, override: 1e300 * 1e300}
      - {attribute: Other, override: 1e300 * level * 1e300}
  Logic:
    modifiers:
      - {attribute: Out, override: (0 or 7) + (3 and 40)}
      - {attribute: Other, override: (0 and 5) + (2 or 9) + (not 4)}
  Chained: {modifiers: {attribute: Out, override: 1 < level < 3}}
  Unused: {modifiers: {attribute: Out, override: 1 if level else caller.Never}}
  Rounded:
    modifiers:
      - {attribute: Out, override: floor(-1.5) * 10 + ceil(-1.5)}
      - {attribute: Other, override: sqrt(-level) + abs(-2)}
  Levels:
    modifiers:
      - {attribute: Out, override: {levels: [3, 4]}}
      - {attribute: Other, override: {curve: {0: 5, 2: 15}}}
  Asks:
    modifiers:
      attribute: Out
      override: 'target.stacks("Half") * 100 + source.has("State") * 10 + target.has("State.Wet")'
scenarios:
  - name: remove_tag takes one count of a starting or added tag, never a granted one
    spawn: {a: Tagged, b: Plain}
    timeline:
      - at: 0
        do:
          - {actor: a, add_tag: State.Wet}
          - {actor: a, remove_tag: State.Wet}
          - {actor: b, apply: Soak}
          - {actor: b, remove_tag: State.Wet}
        expect: {a: {has: State.Wet}, b: {has: State.Wet}}
      - at: 0.25
        do: [{actor: a, remove_tag: State.Wet}, {actor: b, remove: Soak}]
        expect: {a: {lacks: State}, b: {lacks: State}}
      - at: 0.5
        do:
          - {actor: a, remove_tag: State.Wet}
          - {actor: a, add_tag: State.Wet}
          - {actor: a, remove_tag: State}
        expect: {a: {has: State.Wet}}
  - name: an empty any is false, an empty all or none is true, and a list means all
    spawn: {a: Tagged}
    timeline:
      - at: 0
        do: [{actor: a, apply: Never}, {actor: a, apply: Always}, {actor: a, apply: Both}]
        expect: {a: {refused: [{Never: requirements}, {Both: requirements}]}}
  - name: the first listed override replaces compound too
    spawn: {a: Plain}
    timeline:
      - at: 0
        do: [{actor: a, apply: Half}, {actor: a, apply: Pin}]
        expect: {a: {attributes: {Speed: 7}}}
      - {at: 1, expect: {a: {attributes: {Speed: 5}}}}
  - name: where min exceeds the maximum, min wins
    spawn: {a: Plain}
    timeline:
      - at: 0
        do: {actor: a, apply: Sink}
        expect: {a: {attributes: {Floored: 10}, base: {Floored: 10}}}
      - {at: 1, expect: {a: {attributes: {Floored: 10, Ceiling: 50}}}}
  - name: a new base comes from the old base, clamped once against the new maximum
    spawn: {a: Plain}
    timeline:
      - {at: 0, do: {actor: a, apply: Shrink}, expect: {a: {base: {Health: 50, MaxHealth: 50}}}}
  - name: an execution uses the whole formula on the base
    spawn: {a: Plain}
    timeline:
      - at: 0
        do: [{actor: a, apply: Half}, {actor: a, apply: Mixed}]
        expect: {a: {base: {Speed: 9}, attributes: {Speed: 4.5}}}
  - name: no base is clamped until the removals and the application are done
    spawn: {a: Tagged}
    timeline:
      - {at: 0, do: {actor: a, set_base: {Health: 999}}, expect: {a: {base: {Health: 150}}}}
      - {at: 0.25, do: {actor: a, apply: Valour}, expect: {a: {base: {Health: 140}}}}
  - name: no base is clamped until the switches that follow are done
    spawn: {a: Plain}
    timeline:
      - at: 0
        do:
          - {actor: a, apply: OtherStance}
          - {actor: a, apply: Stance}
          - {actor: a, set_base: {Health: 150}}
      - {at: 0.25, do: {actor: a, apply: Soak}, expect: {a: {base: {Health: 150}}}}
      - {at: 0.5, do: {actor: a, remove: Soak}, expect: {a: {base: {Health: 150}}}}
  - name: a base is clamped at spawn, and derivations follow current values in a chain
    spawn: {a: {actor: Plain, attributes: {Health: 500}}}
    timeline:
      - at: 0
        do: {actor: a, set_base: {Double: 1}}
        expect: {a: {base: {Health: 100, Double: 20, Quad: 40}}}
      - at: 0.25
        do: {actor: a, apply: Strong}
        expect: {a: {base: {Double: 40}, attributes: {Quad: 60}}}
      - {at: 1.25, expect: {a: {attributes: {Quad: 40}}}}
  - name: snapshots are taken before remove_effects, and only a formula reads the target again
    spawn: {a: Plain, b: Plain}
    timeline:
      - at: 0
        do:
          - {actor: a, apply: Strong}
          - {actor: a, apply: Steal}
          - {actor: b, apply: Strong}
          - {actor: b, apply: OwnSteal}
        expect: {a: {attributes: {Out: 20, Other: 10}}, b: {attributes: {Out: 20}}}
  - name: a capture of the target stays a snapshot in every period
    spawn: {a: Plain}
    timeline:
      - {at: 0, do: [{actor: a, apply: Watch}, {actor: a, set_base: {Power: 1}}]}
      - {at: 2, expect: {a: {attributes: {Out: 20, Other: 2}}}}
  - name: a held formula is recomputed from the same snapshots when a stack is removed
    spawn: {a: Plain}
    timeline:
      - at: 0
        do: [{actor: a, apply: Held}, {actor: a, apply: Held}, {actor: a, set_base: {Power: 1}}]
        expect: {a: {attributes: {Out: 20}}}
      - {at: 0.25, do: {actor: a, remove: Held, stacks: 1}, expect: {a: {attributes: {Out: 10}}}}
  - name: a live formula follows the target a frame behind
    runtime: batch
    spawn: {a: Plain}
    timeline:
      - at: 0
        do: [{actor: a, apply: Follow}, {actor: a, set_base: {Power: 3}}]
        expect: {a: {attributes: {Out: 10}}}
      - {at: 0.25, expect: {a: {attributes: {Out: 3}}}}
  - name: a result that is not finite is 0
    spawn: {a: {actor: Plain, attributes: {Out: 5, Other: 5}}}
    timeline:
      - {at: 0, do: {actor: a, apply: Huge}, expect: {a: {attributes: {Out: 0, Other: 0}}}}
  - name: and and or return an operand, and comparisons chain
    spawn: {a: Plain}
    timeline:
      - {at: 0, do: {actor: a, apply: Logic}, expect: {a: {attributes: {Out: 47, Other: 2}}}}
      - {at: 0.25, do: {actor: a, apply: Chained, level: 2}, expect: {a: {attributes: {Out: 1}}}}
      - {at: 0.5, do: {actor: a, apply: Chained, level: 3}, expect: {a: {attributes: {Out: 0}}}}
      - {at: 0.75, do: {actor: a, apply: Rounded}, expect: {a: {attributes: {Out: -21, Other: 2}}}}
  - name: every caller value mentioned is required, read or not
    spawn: {a: Plain}
    timeline:
      - {at: 0, do: {actor: a, apply: Unused}, expect: {a: {refused: [{Unused: missing_value}]}}}
  - name: level 0 takes a table's first entry, and a curve can name it
    spawn: {a: Plain}
    timeline:
      - at: 0
        do: {actor: a, apply: Levels, level: 0}
        expect: {a: {attributes: {Out: 3, Other: 5}}}
      - {at: 0.25, do: {actor: a, apply: Levels}, expect: {a: {attributes: {Out: 3, Other: 10}}}}
  - name: formulas count stacks over instances and test tags with their children
    spawn: {a: Plain, b: Tagged}
    timeline:
      - at: 0
        do: [{actor: a, apply: Half}, {actor: a, apply: Half}, {actor: a, apply: Asks, source: b}]
        expect: {a: {attributes: {Out: 210}}}
