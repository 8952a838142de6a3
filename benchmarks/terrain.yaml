attribute_sets:
  Vitals: {Speed: 3}
actors:
  Walker: {radius: 0.5, movement: {speed: source.Speed, collide: true}}
  Hero: {team: 1, radius: 0.5, movement: {speed: 6}}
  Chaser: {team: 2, radius: 0.5, movement: {speed: source.Speed}, foe: nearest, move: {range: 1}}
