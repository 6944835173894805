# What each transfer method and aid is worth. docs/methods.md has the results and the reasoning.
version: 1
name: ablation

corpora:
  de: &parent
    languages: [de, en]
    sources: {software: "builtin:software", tatoeba: &tatoeba {opus: Tatoeba, version: v2023-04-12}}
    dev: 100
    test: 100
  nl: {<<: *parent, languages: [nl, en]}
  sv: {<<: *parent, languages: [sv, en]}
  is: {languages: [is, en], sources: {tatoeba: *tatoeba}, dev: 200, test: 300}
  et: {languages: [et, en], sources: {software: "builtin:software"}, dev: 400, test: 600}
  fi: {languages: [fi, en], sources: {tatoeba: *tatoeba}, dev: 300, test: 1000}

defaults:
  model: {encoder_layers: 2, decoder_layers: 2, width: 128, heads: 2, feedforward: 512}
  training: {batch_tokens: 2048, rate: 0.008}

parents:
  de+nl+sv: &plain
    data: [de, nl, sv]
    model: {dropout: 0}
    training: {steps: 2500}
  # One joint vocabulary serves both tuning children.
  shared: {<<: *plain, subwords: {text: &all {de: 10k, nl: 10k, sv: 10k, is: 2k, et: 4k}, counted: [de, nl, sv, is, et]}}
  tempered: {<<: *plain, subwords: {temperature: 5}, training: {steps: 2500, temperature: 5}}

# is and et choose the default. fi only reports.
children:
  is: {data: {is: 2k}, model: {dropout: 0.2}, training: {steps: 500}}
  et: {data: {et: 4k}, training: {steps: 700}}
  fi: {data: {fi: 8k}, training: {steps: 1000}}

methods:
  frozen: {new_rows: aligned, frozen: 0.1}
  mixed: {vocabulary: grown, new_rows: aligned, parent_data: 0.5}

variants:
  slower: {children_only: true, training: {rate: 0.0012}}
  slow: {children_only: true, training: {rate: 0.003}}
  undecayed: {children_only: true, training: {rate: 0.0015, embedding_rate: 6, weight_decay: 0}}
  fast: {children_only: true, training: {rate: 0.016}}
  long: {children_only: true, training: {steps: 1400}}

grids:
  - &screen
    vocabularies: 4k
    parents: de+nl+sv
    children: [is, et]
    transfers: [dynamic, kept, grown, mean, aligned, frozen, mixed]
  - {<<: *screen, transfers: [dynamic, aligned], variants: [slow]}
  - {<<: *screen, transfers: [aligned], variants: [slower, undecayed], baselines: false}
  - {<<: *screen, transfers: [mixed], variants: [slow], baselines: false}
  - {<<: *screen, parents: [], variants: [fast, long]}
  - {<<: *screen, parents: shared, transfers: trivial, variants: slow}
  - {<<: *screen, parents: tempered, transfers: aligned, variants: slow}

scoring: {metrics: [chrf]}
report:
  reference: {transfer: dynamic, parent: de+nl+sv}
