# Bardet et al.'s design on the demo's software strings, for two CPU cores. This is not the paper's
# data or size. docs/bardet.md says how it is scaled.
extends: builtin:bardet
name: bardet-small

corpora:
  et:
    sources: {Europarl: null, ParaCrawl: null, Rapid: null, newsdev2018: null, newstest2018: null, software: "builtin:software"}
    dev: 300
    test: 1500
    filters: &cleaned {max_characters: 2000, max_ratio: 4, drop_untranslated: true}
  fi:
    sources: {Europarl: null, ParaCrawl: null, Rapid: null, WikiHeadlines: null, newstest2017: null, newstest2018: null, software: "builtin:software"}
    dev: 150
    test: 400
    filters: *cleaned
  de:
    sources: {Europarl: null, ParaCrawl: null, CommonCrawl: null, NewsCommentary: null, Rapid: null, newstest2017: null, newstest2018: null, software: "builtin:software"}
    dev: 150
    test: 400
    filters: *cleaned

# The paper's optimiser and batches need many times these steps. Most strings are under its three pieces.
defaults:
  model: {embedding: 96, hidden: 128, attention: 128, dropout: 0.2}
  training:
    batch_sentences: null
    batch_tokens: 2048
    min_pieces: 1
    prior: true
    optimiser: muon
    betas: [0.9, 0.98]
    rate: 0.012
    embedding_rate: 2
    weight_decay: 0.2
    schedule: linear
    warmup: 50
    smoothing: 0.1
    epochs: null
    validate_every: 100
    by_accuracy: true
    patience: 0
  search: {max_pieces: null}

# Names keep the paper's sizes. A million of its pairs is 3,800 of ours, except that the text has too
# little German for the full parent, and that the small child would learn nothing from 760.
variants:
  et: {subwords: {text: &et {et: 9.5k}, counted: *et}}
  de+et: {subwords: {text: &de {de: 48k, et: 9.5k}, counted: *de}}
  fi+et: {subwords: {text: &fi {fi: 19k, et: 9.5k}, counted: *fi}}
  10-0-0: {subwords: {text: {de: 38k}, counted: &all {de: 48k, fi: 19k, et: 9.5k}}}
  5-3-2.5: {subwords: {text: {de: 19k, fi: 11.4k, et: 9.5k}, counted: *all}}
  3-3-2.5: {subwords: {text: {de: 11.4k, fi: 11.4k, et: 9.5k}, counted: *all}}

parents:
  fi-5M: {data: {fi: 19k}, training: {steps: 1200}}
  de-5M: {data: {de: 19k}, training: {steps: 1200}}
  de-40M: {data: {de: 48k}, training: {steps: 1800}}
  fi+de-45M: {data: {de: 48k, fi: 19k}, training: {steps: 2000}}

children:
  et-2.5M: {data: {et: 9.5k}, training: {steps: 800}}
  et-200k: {data: {et: 3k}, training: {steps: 800, batch_tokens: 1024}}

grids:
  - {parents: [], variants: [et], vocabularies: [1k, 2k, 4k]}
  - parents: []
    variants: [de+et, fi+et]
    vocabularies: [1k, 2k, 4k]
    exclude: [{child: et-200k, vocabulary: [1k, 4k]}]
  - &transfer {parents: [fi-5M], variants: [fi+et], vocabularies: [2k], transfers: [trivial], baselines: false}
  - {<<: *transfer, parents: [de-40M, de-5M], variants: [de+et]}
  - {<<: *transfer, parents: [fi+de-45M], variants: [10-0-0, 5-3-2.5, 3-3-2.5]}

report:
  tables:
    table1: {labels: &sizes {et-2.5M: 9.5k pairs, et-200k: 3k pairs}}
    table2: {labels: *sizes}
    table4: {caption: "Table 4. et→en BLEU of the children with 9.5k pairs, by the size of their parent's data."}
    table5: {caption: "Table 5. et→en BLEU of the children with 3k pairs, by the size of their parent's data."}
