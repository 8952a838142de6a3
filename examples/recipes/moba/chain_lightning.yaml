# Chain lightning
# Hops from each target to the nearest new one, one hop per frame, with less damage each time.
include: ../basics.yaml

effects:
  Lightning:
    conditional: {effect: Damage, values: {Damage: 4 * source.Power - 10 * hop}}
abilities:
  ChainLightning: {delivery: {shape: nearest, range: 6, hops: 2, effects: Lightning}}

scenarios:
  - name: lightning hops twice, never back and never to an ally
    spawn:
      hero: Hero
      first: {actor: Foe, position: [0, 5]}
      ally: {actor: Hero, position: [0, 6]}
      second: {actor: Foe, position: [0, 8]}
      third: {actor: Foe, position: [0, 13]}
      fourth: {actor: Foe, position: [0, 15]}
    timeline:
      - at: 0
        do: [{actor: hero, grant: ChainLightning}, {actor: hero, activate: ChainLightning}]
        expect: {first: {attributes: {Health: 60}}, third: {attributes: {Health: 100}}}
      - at: 2
        expect:
          first: {attributes: {Health: 60}}
          second: {attributes: {Health: 70}}
          third: {attributes: {Health: 80}}
          fourth: {attributes: {Health: 100}}
          ally: {attributes: {Health: 100}}
