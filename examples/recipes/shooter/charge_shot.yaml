# Charge shot
# Damage grows while the button is held, for up to two seconds; a full charge pierces.
include: ../basics.yaml

abilities:
  ChargeShot:
    input: fire
    values: {Damage: "10 + 20 * min(elapsed, 2)"}
    waits: {input_released: true, do: [deliver, end]}
    delivery: {shape: projectile, speed: 40, range: 30, pierce: elapsed >= 2, effects: Damage}
actors:
  Archer: {team: 1, abilities: ChargeShot, casters: {ability: ChargeShot, input: fire}}

scenarios:
  - name: a short charge is weak and stops at the first foe
    spawn: {hero: Archer, near: {actor: Foe, position: [0, 4]}, far: {actor: Foe, position: [0, 8]}}
    timeline:
      - {at: 0, do: {actor: hero, press: fire}}
      - {at: 0.5, do: {actor: hero, release: fire}}
      - {at: 2, expect: {near: {attributes: {Health: 80}}, far: {attributes: {Health: 100}}}}
  - name: a full charge pierces, and goes where the actor aims on release
    spawn: {hero: Archer, near: {actor: Foe, position: [4, 0]}, far: {actor: Foe, position: [8, 0]}}
    timeline:
      - {at: 0, do: [{actor: hero, aim: [0, 5]}, {actor: hero, press: fire}]}
      - {at: 3, do: [{actor: hero, aim: [5, 0]}, {actor: hero, release: fire}]}
      - {at: 4, expect: {near: {attributes: {Health: 50}}, far: {attributes: {Health: 50}}}}
      - {at: 4.25, expect: {hero: {running: []}}}
