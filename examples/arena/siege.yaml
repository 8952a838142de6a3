encounters:
  Siege:
    teams:
      Raiders:
        - {actor: Rogue, count: 3, position: [0, -10], scatter: 2, foe: {lowest: target.Health}}
      Keep:
        - {actor: Cleric, name: Abbot, position: [0, 8], vital: true, attributes: {Armor: 60}}
        - Warrior
    tactics:
      Rogue: {move: {speed: source.Speed, range: 1.5}}
      Warrior:
        move: {speed: source.Speed, range: 1.5}
        priorities: [{ability: Rend, when: not target.has("State.Bleeding")}, {ability: Slash}]
    time_limit: 30
    on_time_limit: Keep
