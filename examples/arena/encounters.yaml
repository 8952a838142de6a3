encounters:
  Duel:
    teams:
      Red: {actor: Warrior, position: [0, -7], scatter: 2}
      Blue: {actor: Mage, position: [0, 7], scatter: 2}
    roster: [Warrior, Mage, Rogue, Cleric]
    time_limit: 120
    bounds: 15
    tactics: &tactics
      Warrior: {move: {speed: source.Speed, range: 1.5}}
      Rogue: {move: {speed: source.Speed, range: 1.5}}
      Mage: {move: {speed: 0.6 * source.Speed, range: 18, min_range: 8}}
      Cleric: {move: {speed: source.Speed, range: 14}}

  Skirmish:
    teams:
      Red:
        - {actor: Warrior, position: [-2, -6], scatter: 1}
        - {actor: Cleric, position: [2, -10], scatter: 1}
      Blue:
        - {actor: Rogue, position: [-2, 6], scatter: 1, foe: {lowest: target.Health}}
        - {actor: Mage, position: [2, 10], scatter: 1, foe: {lowest: target.Health}}
    time_limit: 120
    bounds: 15
    tactics: *tactics
