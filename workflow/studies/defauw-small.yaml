# Defauw et al.'s design on the demo's software strings, for two CPU cores. This is not the paper's
# data or size. docs/defauw.md says how it is scaled.
extends: builtin:defauw
name: defauw-small

corpora:
  de: &parent
    sources: {DGT: null, DCEP: null, Tatoeba: null, software: "builtin:software"}
    dev: 100
    filters: &cleaned {max_characters: 2000, max_ratio: 4, drop_untranslated: true}
  nl: *parent
  sv: {<<: *parent, test: 600}
  is:
    sources: {EUbookshop: null, Tatoeba: null, JW300: null, TildeModel: null, ELRC: null, software: "builtin:software"}
    dev: 200
    test: 800
    filters: *cleaned
  ga:
    sources: {DGT: null, DCEP: null, EUbookshop: null, Legislation: null, EUconst: null, ParaCrawl: null, Crawl: null, software: "builtin:software"}
    dev: 200
    test: 800
    filters: *cleaned
  sv-de: null

# The paper's optimiser and schedule need several times these steps.
defaults:
  model: {encoder_layers: 2, decoder_layers: 2, width: 128, heads: 2, feedforward: 512, init: quiet, attention_dropout: 0, feedforward_dropout: 0}
  training:
    steps: 1100
    batch_tokens: 2048
    accumulate: 1
    prior: true
    optimiser: muon
    betas: [0.9, 0.98]
    rate: 0.008
    embedding_rate: 2
    weight_decay: 0.2
    schedule: linear
    warmup: 100
    validate_every: 50
    by_accuracy: true
    patience: 0
    average: 3
  search: {max_pieces: null}

# 1/147 of the paper's pairs.
parents:
  de+nl+sv:
    data: {de: 25k, nl: 25k, sv: 24.5k}
    scored_on: [sv]
    model: {dropout: 0}
    training: {steps: 2400}

children:
  is: {data: {is: 6k}}
  ga: {data: {ga: 8.1k}}

grids:
  - vocabularies: [1k, 3.2k, 6.4k]
    transfers: [dynamic, joint]
    seeds: [1]
    exclude: [{child: ga, transfer: joint}]

scoring: {metrics: [bleu, ter, chrf]}

report:
  published_corpora: null
  tables:
    parents: {caption: The parents., where: {metric: [bleu, ter]}}
