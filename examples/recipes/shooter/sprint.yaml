# Sprint with stamina drain
# Lasts until the button is released or stamina runs out. Stamina regenerates only when not sprinting.
include: ../basics.yaml

attribute_sets:
  Sprint: {Stamina: {base: 100, min: 0, max: 100}}
effects:
  Sprinting: {duration: infinite, modifiers: {attribute: Speed, multiply: 1.5}}
  Winded: {duration: infinite, period: 0.25, modifiers: {attribute: Stamina, add: -10}}
  Breathing:
    duration: infinite
    period: 0.25
    inhibited_by: State.Sprinting
    modifiers: {attribute: Stamina, add: 5}
abilities:
  Sprint:
    input: sprint
    owned_tags: State.Sprinting
    while_active: [Sprinting, Winded]
    waits: [{input_released: true, do: end}, {attribute_below: {Stamina: 0}, do: end}]
actors:
  Runner: {abilities: Sprint, effects: Breathing, casters: {ability: Sprint, input: sprint}}

scenarios:
  - name: sprinting drains stamina until the button comes up, and then it returns
    spawn: {hero: Runner}
    timeline:
      - {at: 0, do: {actor: hero, press: sprint}, expect: {hero: {attributes: {Speed: 15}}}}
      - at: 1
        do: {actor: hero, release: sprint}
        expect: {hero: {attributes: {Speed: 10, Stamina: 60}, running: []}}
      - {at: 2, expect: {hero: {attributes: {Stamina: 80}}}}
  - name: a sprint ends when stamina runs out
    spawn: {hero: {actor: Runner, attributes: {Stamina: 20}}}
    timeline:
      - {at: 0, do: {actor: hero, press: sprint}}
      - {at: 0.25, expect: {hero: {attributes: {Speed: 15, Stamina: 10}}}}
      - {at: 0.5, expect: {hero: {attributes: {Speed: 10, Stamina: 0}, running: []}}}
