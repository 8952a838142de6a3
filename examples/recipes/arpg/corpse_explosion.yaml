# Corpse explosion
# A marked actor explodes when it dies. With `credit: source`, the explosion belongs to the killer: it
# hits the killer's enemies, and the kills of the whole chain are the killer's.
include: [../basics.yaml, ../other/experience.yaml]

states:
  State.Exploded:
    when: target.has("State.Dead") and target.has("State.Volatile")
    on_gain:
      deliver: {shape: area, radius: 3, effects: Damage}
      credit: source
      values: {Damage: target.MaxHealth / 5}
effects:
  Volatile: {duration: infinite, require: {none: State.Dead}, grant_tags: State.Volatile}
actors:
  Bloater: {extends: Goblin, effects: Volatile}

scenarios:
  - name: explosions chain, skip the killer's team and reward the killer
    spawn:
      hero: Hero
      first: {actor: Bloater, position: [0, 2], attributes: {Health: 10}}
      second: {actor: Bloater, position: [0, 4]}
      third: {actor: Bloater, position: [0, 6]}
      survivor: {actor: Foe, position: [0, 8]}
    timeline:
      - {at: 0, do: {actor: hero, activate: Attack, target: first}}
      - at: 2
        expect:
          hero: {attributes: {Health: 100, Experience: 75}}
          third: {alive: false}
          survivor: {attributes: {Health: 80}}
