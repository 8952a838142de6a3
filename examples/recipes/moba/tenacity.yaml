# Tenacity
# Shortens control effects. Sources compound, so together they never give immunity.
include: ../basics.yaml

attribute_sets:
  Tenacity: {ControlTime: 1}
effects:
  Tenacity: {duration: infinite, modifiers: {attribute: ControlTime, compound: 0.5}}
  Root: {duration: 2 * target.ControlTime, grant_tags: State.Rooted}

scenarios:
  - name: each source of tenacity halves a root
    spawn: {none: Hero, one: Hero, two: Hero}
    timeline:
      - at: 0
        do:
          - {actor: one, apply: Tenacity}
          - {actor: two, apply: Tenacity}
          - {actor: two, apply: Tenacity}
          - {actor: none, apply: Root}
          - {actor: one, apply: Root, source: none}
          - {actor: two, apply: Root, source: none}
        expect:
          none: {remaining: {Root: 2}}
          one: {remaining: {Root: 1}}
          two: {remaining: {Root: 0.5}}
