# Three-hit combo with an input window
# A press inside a swing's window, or just before it, continues to the next swing.
include: ../basics.yaml

montages:
  Combo:
    clips: [{length: 3}]
    sections: [{name: One, at: 0, next: end}, {name: Two, at: 1, next: end}, {name: Three, at: 2}]
    notifies: [{name: Hit, at: 0.25}, {name: Hit, at: 1.25}, {name: Hit, at: 2.25}]
    notify_states:
      - {name: Window, from: 0.5, to: 1, grant_tags: Window.One}
      - {name: Window, from: 1.5, to: 2, grant_tags: Window.Two}
abilities:
  Combo:
    input: attack
    montages: Combo
    montage_events: {notify: Hit, event: Event.Swing}
    values: {Damage: source.Power}
    delivery: {shape: arc, radius: 2, angle: 120, effects: Damage}
    waits:
      - {event: Event.Swing, repeat: true, do: deliver}
      - {input_pressed: true, buffer: 0.15, require: Window.One, do: {jump: Two}}
      - {input_pressed: true, buffer: 0.15, require: Window.Two, do: {jump: Three}}
      - {montage_done: true, do: end}
actors:
  Duelist: {team: 1, abilities: Combo, casters: {ability: Combo, input: attack}}

scenarios:
  - name: a press in a window and one just before a window chain all three swings
    dt: 0.125
    spawn: {hero: Duelist, foe: {actor: Foe, position: [0, 1]}}
    timeline:
      - {at: 0, do: {actor: hero, press: attack}}
      - {at: 0.125, do: {actor: hero, release: attack}}
      - {at: 0.625, do: {actor: hero, press: attack}, expect: {foe: {attributes: {Health: 90}}}}
      - {at: 0.75, do: {actor: hero, release: attack}, expect: {hero: {montage: {section: Two}}}}
      - {at: 1, do: {actor: hero, press: attack}, expect: {hero: {lacks: Window.Two}}}
      - {at: 1.25, expect: {hero: {montage: {section: Three}}}}
      - {at: 3, expect: {foe: {attributes: {Health: 70}}, hero: {running: []}}}
  - name: a press that is too early ends the combo after one swing
    dt: 0.125
    spawn: {hero: Duelist, foe: {actor: Foe, position: [0, 1]}}
    timeline:
      - {at: 0, do: {actor: hero, press: attack}}
      - {at: 0.125, do: {actor: hero, release: attack}}
      - {at: 0.25, do: {actor: hero, press: attack}}
      - {at: 1, expect: {hero: {running: [], lacks: Window}}}
      - {at: 3, expect: {foe: {attributes: {Health: 90}}}}
  - name: with no further press the combo ends after the second swing
    dt: 0.125
    spawn: {hero: Duelist, foe: {actor: Foe, position: [0, 1]}}
    timeline:
      - {at: 0, do: {actor: hero, press: attack}}
      - {at: 0.125, do: {actor: hero, release: attack}}
      - {at: 0.375, do: {actor: hero, press: attack}}
      - {at: 3, expect: {foe: {attributes: {Health: 80}}, hero: {running: []}}}
