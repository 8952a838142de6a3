# Gun
# Fires at the actor's aim while the trigger is held, and reloads when the magazine is empty.
include: ../basics.yaml

attribute_sets:
  Gun: {Ammo: {base: 3, min: 0}}
effects:
  FullMagazine: {modifiers: {attribute: Ammo, override: 3}}
abilities:
  Shoot:
    cost: {Ammo: 1}
    cooldown: 0.5
    blocked_by: State.Reloading
    values: {Damage: 20}
    delivery: {shape: projectile, speed: 40, range: 30, effects: Damage}
  Reload:
    owned_tags: State.Reloading
    waits: {delay: 1, do: [FullMagazine, end]}
actors:
  Gunner:
    team: 1
    abilities: [Shoot, Reload]
    casters:
      - {ability: Shoot, held: fire}
      - {ability: Reload, input: reload}
      - {ability: Reload, auto: true, when: source.Ammo == 0}

scenarios:
  - name: holding the trigger empties the magazine at the aim, reloads and fires on
    spawn:
      hero: Gunner
      foe: {actor: Foe, position: [8, 0]}
      ahead: {actor: Foe, position: [0, 8]}
    timeline:
      - {at: 0, expect: {hero: {attributes: {Ammo: 3}}}}
      - at: 0.25
        do: [{actor: hero, aim: [20, 0]}, {actor: hero, press: fire}]
        expect: {hero: {attributes: {Ammo: 2}}, foe: {attributes: {Health: 100}}}
      - {at: 0.5, expect: {hero: {attributes: {Ammo: 2}}, foe: {attributes: {Health: 80}}}}
      - {at: 1.25, expect: {hero: {attributes: {Ammo: 0}}}}
      - {at: 1.5, expect: {hero: {has: State.Reloading}, foe: {attributes: {Health: 40}}}}
      - {at: 2.5, expect: {hero: {attributes: {Ammo: 3}, lacks: State.Reloading}}}
      - {at: 2.75, expect: {hero: {attributes: {Ammo: 2}}}}
      - {at: 3, do: {actor: hero, release: fire}}
      - at: 5
        expect: {foe: {attributes: {Health: 20}}, ahead: {attributes: {Health: 100}}}
  - name: the gun does not fire during an early reload
    spawn: {hero: {actor: Gunner, attributes: {Ammo: 1}}}
    timeline:
      - {at: 0, do: {actor: hero, press: reload}}
      - {at: 0.25, do: {actor: hero, press: fire}}
      - {at: 0.75, expect: {hero: {attributes: {Ammo: 1}, activations: []}}}
      - {at: 1.25, expect: {hero: {attributes: {Ammo: 2}, activations: [{Shoot: activated}]}}}
