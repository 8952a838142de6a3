# Global cooldown
# Every spell starts and checks one short, hasted lockout, in addition to its own cooldown.
include: ../basics.yaml

attribute_sets:
  Casting: {CastSpeed: 1}
effects:
  GlobalCooldown: {duration: 1.5 / source.CastSpeed, grant_tags: Cooldown.Global}
abilities:
  Smite: &spell {blocked_by: Cooldown.Global, self_effects: GlobalCooldown}
  Judgement: {<<: *spell, cooldown: 8}
actors:
  Paladin: {abilities: [Attack, Smite, Judgement]}

scenarios:
  - name: one spell locks out the others, but not an attack
    spawn: {hero: Paladin, foe: Foe}
    timeline:
      - at: 0
        do:
          - {actor: hero, activate: Judgement}
          - {actor: hero, activate: Smite}
          - {actor: hero, activate: Attack, target: foe}
        expect:
          hero: {activations: [{Judgement: activated}, {Smite: blocked}, {Attack: activated}]}
      - at: 1.5
        do: [{actor: hero, activate: Judgement}, {actor: hero, activate: Smite}]
        expect: {hero: {activations: [{Judgement: cooldown}, {Smite: activated}]}}
  - name: cast speed shortens the global cooldown
    spawn: {hero: {actor: Paladin, attributes: {CastSpeed: 1.5}}}
    timeline:
      - at: 0
        do: {actor: hero, activate: Smite}
        expect: {hero: {remaining: {GlobalCooldown: 1}}}
      - at: 0.75
        do: {actor: hero, activate: Judgement}
        expect: {hero: {activations: [{Judgement: blocked}]}}
