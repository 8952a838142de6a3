# The shared action list, and reactions.
attribute_sets:
  Stats: {Health: 100, Power: 10, Count: 0, Out: 0}
actors:
  Plain: {abilities: [Fire, Ice, Kick, Cast, Pass, Counter, Volley, Wary, Purge]}
calculations:
  Damage: {let: {hit: source.Power}, modifiers: {attribute: Health, add: -hit}}
effects:
  Mark: {modifiers: {attribute: Count, add: 1}}
  Note: {modifiers: {attribute: Out, override: caller.Value}}
  Who: {modifiers: {attribute: Out, override: source.Power * level}}
  Hit: {tags: Effect.Damage.Blunt, calculation: Damage}
  Bleed: {duration: 2, period: 1, tags: Effect.Damage, calculation: Damage}
  Hex: {duration: 9, tags: Effect.Spell}
  Plate: {duration: infinite, stacking: {}}
  Chip: {conditional: {remove: Plate, stacks: 1}}
  Shatter: {conditional: {remove: Plate}}
  Rob: {conditional: {remove: Plate, stacks: 1, to: source}}
  Burnout:
    duration: infinite
    period: 1
    modifiers: {attribute: Count, add: 1}
    on_execute: {remove: self, when: target.Count >= 2}
  Haste: {conditional: {cooldown: Ability.Spell, add: -1}}
  Sloth: {conditional: {cooldown: Ability.Spell, add: 2}}
  Hush: {conditional: {cancel: Ability.Cast}}
  Provoke: {conditional: {activate: Counter}}
  Command: {conditional: {activate: Pass, to: source, values: {Value: 8}}}
  Leech: {modifiers: {attribute: Health, add: caller.hit}}
  Vampire:
    duration: infinite
    inhibited_by: State.Off
    reactions: [{dealt: Effect.Damage, do: {effect: Leech}}]
  Tally: {duration: infinite, reactions: {received: Effect, do: Mark}}
  Spikes: {duration: infinite, reactions: {received: Effect.Damage, do: {effect: Hit, to: source}}}
  Bubble:
    duration: infinite
    reactions: [{incoming: Effect.Spell, block: true, do: {remove: self}}]
  Wall: {duration: infinite, reactions: {incoming: Effect.Spell, block: true, cooldown: 1}}
  Brace:
    duration: infinite
    reactions: {incoming: Effect.Damage, do: {effect: Note, values: {Value: target.Health}}}
  Warded: {duration: infinite, immune_to: Effect.Spell}
  Ear:
    duration: infinite
    reactions:
      event: Event.Noise
      do: [{effect: Note, values: {Value: caller.event}}, {effect: Mark, to: source}]
  Parrot: {duration: infinite, reactions: {event: Event.Echo, do: [Mark, {send: Event.Echo}]}}
  Big: {duration: infinite, reactions: {received: Effect.Damage, when: hit > 10, do: Mark}}
  Unlucky: {duration: infinite, reactions: {incoming: Effect.Damage, chance: 0, block: true}}
  Gift:
    duration: infinite
    reactions: {received: Effect.Damage, do: {effect: Note, values: {Value: source.Power * level}}}
abilities:
  Fire: {tags: Ability.Spell.Fire, cooldown: 3}
  Ice: {tags: Ability.Spell.Ice, cooldown: {duration: 0.75, charges: 2}}
  Kick: {cooldown: 3}
  Cast: {tags: Ability.Cast.Long, stay_active: true}
  Pass: {self_effects: Note}
  Counter: {delivery: {effects: Mark}}
  Volley: {delivery: {effects: [Mark, Hex, Hit]}}
  Wary:
    waits:
      - {event: Event.Noise, do: {apply: Mark, to: source}}
      - delay: 0.5
        do:
          - {effect: Who, to: target}
          - {apply: Mark, when: source.Power < 5}
          - {end: true, when: level > 1}
  Purge:
    waits:
      delay: 0
      do:
        - {remove_tagged: Effect.Spell, count: 2}
        - {remove: Plate, stacks: 1}
        - {cooldown: Kick, add: -1}
        - {cancel: Ability.Cast}
        - {activate: Fire}
        - end
scenarios:
  - name: remove takes some stacks or all, from the owner or the source
    spawn: {a: Plain, b: Plain}
    timeline:
      - at: 0
        do:
          - {actor: a, apply: Plate}
          - {actor: a, apply: Plate}
          - {actor: a, apply: Plate}
          - {actor: a, apply: Plate}
          - {actor: a, apply: Chip}
        expect: {a: {stacks: {Plate: 3}}}
      - {at: 0.25, do: {actor: b, apply: Rob, source: a}, expect: {a: {stacks: {Plate: 2}}}}
      - {at: 0.5, do: {actor: a, apply: Shatter}, expect: {a: {stacks: {Plate: 0}}}}
  - name: a periodic effect can remove itself in the middle of a long step
    dt: 10
    spawn: {a: Plain}
    timeline:
      - {at: 0, do: {actor: a, apply: Burnout}}
      - {at: 10, expect: {a: {attributes: {Count: 2}, stacks: {Burnout: 0}}}}
  - name: a cooldown action moves the running cooldowns of tagged abilities only
    spawn: {a: Plain}
    timeline:
      - {at: 0, do: {actor: a, apply: Sloth}, expect: {a: {cooldown: {Fire: 0}}}}
      - at: 0.25
        do:
          - {actor: a, activate: Fire}
          - {actor: a, activate: Kick}
          - {actor: a, activate: Ice}
          - {actor: a, activate: Ice}
          - {actor: a, apply: Haste}
        expect: {a: {cooldown: {Fire: 2, Kick: 3, Ice: 0}}}
      - at: 0.5
        do: [{actor: a, activate: Ice}, {actor: a, apply: Sloth}]
        expect: {a: {cooldown: {Fire: 3.75, Ice: 2.25}}}
      - {at: 4.25, do: {actor: a, activate: Fire}, expect: {a: {activations: [{Fire: activated}]}}}
  - name: an effect can cancel by tag, and activate an ability at its source or on it
    spawn: {a: Plain, b: Plain}
    timeline:
      - at: 0
        do: [{actor: a, activate: Cast}, {actor: a, apply: Hush, source: b}]
        expect: {a: {running: []}}
      - at: 0.25
        do: [{actor: a, apply: Provoke, source: b}, {actor: a, apply: Command, source: b}]
      - at: 0.5
        expect: {b: {attributes: {Count: 1, Out: 8}}, a: {attributes: {Count: 0, Out: 0}}}
  - name: a wait has the same actions
    spawn: {a: Plain}
    timeline:
      - at: 0
        do:
          - {actor: a, activate: Kick}
          - {actor: a, activate: Cast}
          - {actor: a, activate: Purge}
          - {actor: a, apply: Plate}
          - {actor: a, apply: Plate}
          - {actor: a, apply: Hex}
          - {actor: a, apply: Hex}
          - {actor: a, apply: Hex}
        expect: {a: {stacks: {Hex: 1, Plate: 1}, cooldown: {Kick: 2, Fire: 3}, running: []}}
  - name: a wait's actions take when and to, and reach another actor in the next frame
    runtime: batch
    spawn: {a: Plain, b: {actor: Plain, attributes: {Power: 1}}, c: Plain}
    timeline:
      - at: 0
        do:
          - {actor: a, activate: Wary, target: b, level: 2}
          - {actor: a, send: Event.Noise, instigator: c}
        expect: {c: {attributes: {Count: 0}}}
      - {at: 0.25, expect: {c: {attributes: {Count: 1}}}}
      - {at: 0.75, expect: {b: {attributes: {Out: 20}}, a: {attributes: {Count: 0}, running: []}}}
  - name: dealt reacts to each period with its terms, and not while its effect is off
    spawn: {a: Plain, b: Plain}
    timeline:
      - at: 0
        do: [{actor: a, apply: Vampire}, {actor: b, apply: Bleed, source: a}]
        expect: {a: {attributes: {Health: 100}}}
      - {at: 1, expect: {a: {attributes: {Health: 110}}}}
      - {at: 1.25, do: {actor: a, add_tag: State.Off}}
      - {at: 2, expect: {a: {attributes: {Health: 110}}, b: {attributes: {Health: 80}}}}
  - name: what a reaction causes raises dealt and received
    spawn: {a: Plain, b: Plain}
    timeline:
      - at: 0
        do: [{actor: a, apply: Spikes}, {actor: a, apply: Vampire}, {actor: b, apply: Tally}]
      - at: 0.25
        do: {actor: a, apply: Hit, source: b}
        expect: {a: {attributes: {Health: 100}}, b: {attributes: {Health: 90, Count: 1}}}
      - at: 0.5
        do: [{actor: b, apply: Hit}, {actor: b, apply: Hex}]
        expect: {b: {attributes: {Count: 3}}}
  - name: block refuses the application and the rest of that hit, and uses one shield
    spawn: {a: Plain, b: Plain}
    timeline:
      - {at: 0, do: [{actor: a, apply: Bubble}, {actor: a, apply: Bubble}]}
      - at: 0.25
        do: {actor: b, activate: Volley, target: a}
        expect:
          a:
            attributes: {Count: 1, Health: 100}
            stacks: {Hex: 0, Bubble: 1}
            refused: [{Hex: blocked}]
  - name: what immunity refuses uses no shield, and the rest of that hit is applied
    spawn: {a: Plain, b: Plain}
    timeline:
      - {at: 0, do: [{actor: a, apply: Bubble}, {actor: a, apply: Warded}]}
      - at: 0.25
        do: {actor: b, activate: Volley, target: a}
        expect: {a: {attributes: {Health: 90}, stacks: {Bubble: 1}}}
  - name: a reaction on cooldown, or whose chance fails, does not block
    spawn: {a: Plain}
    timeline:
      - at: 0
        do:
          - {actor: a, apply: Wall}
          - {actor: a, apply: Unlucky}
          - {actor: a, apply: Hex}
          - {actor: a, apply: Hex}
          - {actor: a, apply: Hit}
        expect: {a: {stacks: {Hex: 1}, attributes: {Health: 90}}}
      - {at: 1, do: {actor: a, apply: Hex}, expect: {a: {refused: [{Hex: blocked}]}}}
  - name: incoming without block acts before the effect is applied
    spawn: {a: Plain}
    timeline:
      - at: 0
        do: [{actor: a, apply: Brace}, {actor: a, apply: Hit}]
        expect: {a: {attributes: {Out: 100, Health: 90}}}
  - name: an event reaction reads the magnitude and can target the instigator
    spawn: {a: Plain, b: Plain}
    timeline:
      - at: 0
        do:
          - {actor: a, apply: Ear}
          - {actor: a, send: Event.Noise.Loud, magnitude: 7, instigator: b}
        expect: {a: {attributes: {Out: 7}}, b: {attributes: {Count: 1}}}
  - name: a reaction that raises its own event fires once
    spawn: {a: Plain}
    timeline:
      - at: 0
        do: [{actor: a, apply: Parrot}, {actor: a, send: Event.Echo}]
        expect: {a: {attributes: {Count: 1}}}
      - {at: 0.25, expect: {a: {attributes: {Count: 1}}}}
  - name: a reaction reads the cause's terms, and its own effect's source and level
    spawn: {a: Plain, weak: Plain, strong: {actor: Plain, attributes: {Power: 11}}}
    timeline:
      - at: 0
        do:
          - {actor: a, apply: Big}
          - {actor: a, apply: Gift, source: strong, level: 2}
          - {actor: a, apply: Hit, source: weak}
        expect: {a: {attributes: {Count: 0, Out: 22}}}
      - at: 0.25
        do: {actor: a, apply: Hit, source: strong}
        expect: {a: {attributes: {Count: 1}}}
