scenarios:
  - name: a fireball hurts, then burns for three seconds
    spawn:
      hero: Hero
      grunt: {actor: Grunt, position: [0, 10]}
    timeline:
      - at: 0
        do: [{actor: hero, activate: Fireball, target: grunt}]
        expect:
          hero: {attributes: {Mana: 60}, cooldown: {Fireball: 1.5}}
          grunt: {attributes: {Health: 85}, has: [State.Burning]}
      - at: 3
        expect:
          grunt: {attributes: {Health: 79}, lacks: [State.Burning]}

  - name: burns stack three deep
    spawn: {grunt: Grunt}
    timeline:
      - at: 0
        do:
          - {actor: grunt, apply: Burn}
          - {actor: grunt, apply: Burn}
          - {actor: grunt, apply: Burn}
          - {actor: grunt, apply: Burn}
      - at: 0.5
        expect:
          grunt: {stacks: {Burn: 3}, attributes: {Health: 97}}

  - name: armor softens a strike, and its slow eats into a sprint
    spawn: {hero: Hero, grunt: Grunt}
    timeline:
      - at: 0
        do:
          - {actor: hero, activate: Sprint}
          - {actor: grunt, activate: Strike, target: hero}
        expect:
          hero: {attributes: {Health: 192, Speed: 5.25}}
      - at: 0.75
        expect:
          hero: {attributes: {Speed: 7.5}}

  - name: a stunned hero cannot cast
    spawn: {hero: Hero, grunt: Grunt}
    timeline:
      - at: 0
        do: [{actor: hero, add_tag: State.Stunned}]
      - at: 0.25
        do: [{actor: hero, activate: Fireball, target: grunt}]
        expect:
          hero: {activations: [{Fireball: blocked}], attributes: {Mana: 100}}
