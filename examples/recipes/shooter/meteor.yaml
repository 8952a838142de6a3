# Meteor with stun
# Hits the actors that are at a point one second after the cast.
include: ../basics.yaml

abilities:
  Meteor:
    cost: {Mana: 40}
    values: {Damage: 4 * source.Power}
    waits: {delay: 1, do: [deliver, end]}
    delivery: {shape: area, center: target, range: 20, radius: 3, effects: [Damage, Stun]}

scenarios:
  - name: a meteor hurts and stuns those who have not moved away
    spawn:
      hero: Hero
      slow: {actor: Foe, position: [2, 10]}
      quick: {actor: Foe, position: [0, 10]}
    timeline:
      - {at: 0, do: [{actor: hero, grant: Meteor}, {actor: hero, activate: Meteor, point: [0, 10]}]}
      - at: 1
        do: {actor: quick, move_to: [0, 14]}
        expect: {slow: {attributes: {Health: 100}}}
      - at: 1.25
        expect:
          slow: {attributes: {Health: 60}, has: State.Stunned}
          quick: {attributes: {Health: 100}, lacks: State.Stunned}
      - at: 1.5
        do: {actor: slow, activate: Attack, target: hero}
        expect: {slow: {activations: [{Attack: blocked}]}}
      - at: 2.25
        expect: {slow: {lacks: State.Stunned}, hero: {attributes: {Mana: 60}, running: []}}
