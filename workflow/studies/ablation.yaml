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

variants:
  slower: {children_only: true, training: {rate: 0.0012}}
  slow: {children_only: true, training: {rate: 0.003}}
  fast: {children_only: true, training: {rate: 0.016}}
  sampled: {children_only: true, training: {sampling: 0.1}}
  back-translated: {children_only: true, back_translation: {de: 5k}}
  # Each side of more Estonian pairs stands in for monolingual text of the user's own.
  in-domain: {children_only: true, back_translation: {et: 12k}}
  # Baselines need twice a child's steps, or more, to converge.
  long: {children_only: true, training: {steps: 1400}}
  long-sampled: {children_only: true, training: {steps: 1400, sampling: 0.1}}
  long-back-translated: {children_only: true, training: {steps: 1400}, back_translation: {de: 5k}}
  long-in-domain: {children_only: true, training: {steps: 1400}, back_translation: {et: 12k}}
  longer-sampled: {children_only: true, training: {steps: 2000, sampling: 0.1}}

grids:
  # The screen, with one seed.
  - &screen
    vocabularies: 4k
    parents: de+nl+sv
    children: [is, et]
    transfers: [dynamic, kept, grown, mean, aligned, graft]
  - &transfers {<<: *screen, baselines: false, transfers: aligned, variants: slower}
  - {<<: *transfers, parents: shared, transfers: trivial, variants: slow}
  - {<<: *transfers, parents: tempered, transfers: graft, variants: [sampled, back-translated]}
  - {<<: *transfers, parents: tempered, transfers: graft, variants: in-domain, children: et}
  - {<<: *screen, parents: [], variants: [slow, fast, long, long-back-translated]}
  - {<<: *screen, parents: [], variants: long-in-domain, children: et}
  # The baseline, Defauw et al.'s method and the winner, each as tuned on the dev sets of is and et.
  - {<<: *screen, seeds: &three [1, 2, 3], parents: [], variants: long-sampled}
  - {<<: *screen, seeds: *three, parents: [], variants: longer-sampled, children: fi}
  - &final {<<: *transfers, seeds: *three, children: [is, et, fi], transfers: dynamic, variants: slow}
  - {<<: *final, parents: tempered, transfers: graft, variants: []}

scoring: {metrics: [chrf]}
report:
  reference: {transfer: dynamic, parent: de+nl+sv}
  tables: {gains: {kind: gains, caption: "Test chrF. The reference is the dynamic vocabulary at its best rate."}}
  figures: {}
