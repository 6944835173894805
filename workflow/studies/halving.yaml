# Does halving find the best of 24 children? For the whole grid, extend this with `halving: null`.
extends: builtin:ablation
name: halving
halving: {}
variants:
  slowest: {children_only: true, training: {rate: 0.0003}}
  fastest: {children_only: true, training: {rate: 0.04}}
grids:
  - vocabularies: 4k
    parents: [de+nl+sv, tempered]
    children: is
    transfers: [dynamic, kept, aligned]
    variants: [slowest, slow, fast, fastest]
    baselines: false
report: {reference: null}
