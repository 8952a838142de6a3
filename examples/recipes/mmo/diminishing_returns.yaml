# Diminishing returns
# Fear lasts 4 seconds, then 2, then 1, and then fails, until the target has had none for 15.
include: ../basics.yaml

effects:
  Fear:
    duration: floor(4 / (1 + target.stacks("Hardened")))
    grant_tags: State.Feared
    conditional: Hardened
  Hardened:
    duration: 15
    stacking: {limit: 2, overflow: {effects: Fearless}}
  Fearless: {duration: 15, immune_to: State.Feared}

scenarios:
  - name: each fear is half as long, the fourth fails, and the count runs out
    dt: 1
    spawn: {foe: Foe}
    timeline:
      - {at: 0, do: {actor: foe, apply: Fear}, expect: {foe: {remaining: {Fear: 4}}}}
      - {at: 5, do: {actor: foe, apply: Fear}, expect: {foe: {remaining: {Fear: 2}}}}
      - {at: 10, do: {actor: foe, apply: Fear}, expect: {foe: {remaining: {Fear: 1}}}}
      - {at: 24, do: {actor: foe, apply: Fear}, expect: {foe: {refused: [{Fear: immune}]}}}
      - {at: 25, do: {actor: foe, apply: Fear}, expect: {foe: {remaining: {Fear: 4}}}}
