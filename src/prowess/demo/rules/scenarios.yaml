scenarios:
  - name: Holding the button swings twice, then slams
    dt: 0.05
    spawn: {hero: Hero, ahead: {actor: Crawler, position: [0, 4]}, behind: {actor: Crawler, position: [0, -4]}}
    timeline:
      - {at: 0, do: [{actor: hero, press: strike}], expect: {hero: {montage: {section: Forehand}}}}
      - {at: 0.4, expect: {hero: {montage: {section: Backhand}}}}
      - {at: 0.6, expect: {hero: {montage: {section: Slam}}, ahead: {alive: false}, behind: {attributes: {Health: 20}}}}
      - {at: 0.9, do: [{actor: hero, release: strike}], expect: {hero: {attributes: {Kills: 2}, stacks: {Momentum: 1}}}}
      - {at: 1.3, expect: {hero: {running: []}}}

  - name: One tap is one swing
    dt: 0.05
    spawn: {hero: Hero}
    timeline:
      - {at: 0, do: [{actor: hero, press: strike}]}
      - {at: 0.05, do: [{actor: hero, release: strike}]}
      - {at: 0.35, expect: {hero: {montage: {section: Forehand}}}}
      - {at: 0.45, expect: {hero: {running: []}}}

  - name: Overcharge doubles power for four seconds
    spawn: {hero: Hero}
    timeline:
      - {at: 0, do: [{actor: hero, press: overcharge}]}
      - {at: 3.75, expect: {hero: {attributes: {Power: 28}}}}
      - {at: 4, expect: {hero: {attributes: {Power: 14}, running: []}}}

  - name: A nova slows those in reach
    spawn: {hero: Hero, near: {actor: Brute, position: [15, 0]}, far: {actor: Brute, position: [25, 0]}}
    timeline:
      - {at: 0, do: [{actor: hero, press: nova}]}
      - {at: 0.5, expect: {near: {attributes: {Speed: 1.02}}, far: {lacks: [State.Slowed]}}}

  - name: Bolts follow their target and set it alight
    dt: 0.05
    spawn: {hero: Hero, brute: {actor: Brute, position: [-15, 0]}}
    timeline:
      - {at: 0, do: [{actor: hero, press: bolts}]}
      - {at: 0.25, do: [{actor: brute, move_to: [-12, 12]}], expect: {brute: {lacks: [State.Burning]}}}
      - {at: 0.55, expect: {brute: {has: [State.Burning]}}}

  - name: A dash carries the hero out of harm's way
    dt: 0.05
    apply_root_motion: true
    spawn: {hero: Hero}
    timeline:
      - {at: 0, do: [{actor: hero, press: dash}]}
      - {at: 0.1, expect: {hero: {has: [State.Immune]}}}
      - {at: 0.5, expect: {hero: {position: [0, 14], lacks: [State.Immune]}}}

  - name: A fallen hero rises after three seconds
    spawn: {hero: {actor: Hero, attributes: {Health: 1}}, brute: {actor: Brute, position: [1, 0]}}
    timeline:
      - {at: 0, do: [{actor: brute, activate: Bite, target: hero}]}
      - {at: 3, expect: {hero: {has: [State.Dead]}}}
      - {at: 3.5, expect: {hero: {attributes: {Health: 300, Falls: 1}, has: [State.Immune], running: [Strike]}}}
