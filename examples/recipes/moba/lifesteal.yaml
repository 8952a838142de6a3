# Lifesteal
# Heals for a fraction of the damage dealt, after armour. `hit` is a `let` of the damage.
include: ../basics.yaml

effects:
  Lifesteal:
    duration: infinite
    reactions: {dealt: Effect.Damage, do: {effect: Heal, values: {Amount: 0.2 * hit}}}

scenarios:
  - name: the attacker heals for a fifth of what got through the armour
    spawn:
      hero: {actor: Hero, attributes: {Health: 50, Power: 40}}
      foe: {actor: Foe, attributes: {Armor: 100}}
    timeline:
      - {at: 0, do: {actor: hero, apply: Lifesteal}}
      - at: 0.25
        do: {actor: hero, activate: Attack, target: foe}
        expect: {hero: {attributes: {Health: 54}}, foe: {attributes: {Health: 80}}}
      - at: 0.5
        do: {actor: foe, activate: Attack, target: hero}
        expect: {hero: {attributes: {Health: 44}}}
