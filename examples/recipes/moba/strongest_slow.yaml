# Strongest slow only
# Only the strongest modifier in a group applies; the next strongest applies when it ends.
include: ../basics.yaml

effects:
  Chill: {duration: 4, modifiers: {attribute: Speed, multiply: 0.8, group: Slow}}
  Cripple: {duration: 1, modifiers: {attribute: Speed, multiply: 0.5, group: Slow}}

scenarios:
  - name: the weaker slow takes over when the stronger ends
    spawn: {hero: Hero}
    timeline:
      - at: 0
        do: [{actor: hero, apply: Chill}, {actor: hero, apply: Chill}]
        expect: {hero: {attributes: {Speed: 8}}}
      - {at: 1, do: {actor: hero, apply: Cripple}, expect: {hero: {attributes: {Speed: 5}}}}
      - {at: 2, expect: {hero: {attributes: {Speed: 8}}}}
      - {at: 4, expect: {hero: {attributes: {Speed: 10}}}}
