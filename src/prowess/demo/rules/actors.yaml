attribute_sets:
  Vitals:
    Health: {base: 20, min: 0, max: MaxHealth}
    MaxHealth: 20
    Mana: {base: 100, min: 0, max: 100}
    Speed: {base: 4.5, min: 0}
  Combat:
    Power: 1
    Haste: 1
    Reach: 1
  Score:
    Kills: 0
    Falls: 0
  Pacing:
    Horde: {base: 600, max: MaxHorde}
    MaxHorde: 20000

states:
  State.Dead: {when: target.Health <= 0, untargetable: true}

actors:
  Hero:
    team: 1
    radius: 0.9
    attributes: {Health: 300, MaxHealth: 300, Speed: 11, Power: 14}
    abilities: [Strike, Bolts, Bolt, Nova, Overcharge, Dash, Rise]
    effects: [Recovery]
    movement: {speed: "0 if source.has('State.Dead') else source.Speed"}
    casters:
      - {ability: Strike, input: strike}
      - {ability: Bolts, input: bolts}
      - {ability: Nova, input: nova}
      - {ability: Overcharge, input: overcharge}
      - {ability: Dash, input: dash}
      # Bolts prefer tough and distant enemies; a random term spreads them over the horde.
      - {ability: Bolt, auto: true, target: {highest: (target.Health + 4 * distance) * random()}}
  Crawler:
    team: 2
    radius: 0.3
    abilities: [Bite]
    movement: {speed: source.Speed, collide: true}
    foe: nearest
    move: {range: 0.6}
    casters: {ability: Bite, auto: true}
  Stinger:
    team: 2
    radius: 0.3
    attributes: {Health: 14, MaxHealth: 14, Speed: 7.5}
    abilities: [Bite]
    movement: {speed: source.Speed, collide: true}
    foe: nearest
    move: {range: 0.6}
    casters: {ability: Bite, auto: true}
  Brute:
    team: 2
    radius: 0.9
    attributes: {Health: 140, MaxHealth: 140, Speed: 3.4, Power: 4}
    abilities: [Bite]
    movement: {speed: source.Speed, collide: true}
    foe: nearest
    move: {range: 0.6}
    casters: {ability: Bite, auto: true}
  # Its Horde is the target enemy count. It is in a separate zone, so nothing can hit it.
  Director:
    effects: [Escalation]
