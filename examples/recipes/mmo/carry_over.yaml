# Refresh that carries time over
# An early refresh keeps up to three of the remaining seconds, and the phase of the ticks.
include: ../basics.yaml

effects:
  Agony:
    duration: 10 + min(target.remaining("Agony"), 3)
    period: 2
    stacking: {by: source, limit: 1}
    modifiers: {attribute: Health, add: -1}

scenarios:
  - name: a refresh carries over what was left, up to three seconds
    dt: 1
    spawn: {foe: Foe}
    timeline:
      - {at: 0, do: {actor: foe, apply: Agony}, expect: {foe: {remaining: {Agony: 10}}}}
      - at: 9
        do: {actor: foe, apply: Agony}
        expect: {foe: {remaining: {Agony: 11}, stacks: {Agony: 1}}}
      - at: 10
        do: {actor: foe, apply: Agony}
        expect: {foe: {remaining: {Agony: 13}, attributes: {Health: 95}}}
      - {at: 23, expect: {foe: {attributes: {Health: 89}, stacks: {Agony: 0}}}}
