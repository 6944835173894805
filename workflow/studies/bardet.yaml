# Bardet et al., "A Study on Multilingual Transfer Learning in Neural Machine Translation: Finding
# the Balance Between Languages", at the paper's size.
# docs/bardet.md says where each table and figure comes from, and where we depart from the paper.
version: 1
name: bardet

# WMT18's parallel text. To use a local copy of a source, give it `files` in a config that extends
# this one. The paper reports on newsdev2018, so that is our test set, and dev is other text.
corpora:
  et:
    languages: [et, en]
    sources:
      Europarl:
        url: &europarl http://data.statmt.org/wmt18/translation-task/training-parallel-ep-v8.tgz
        members: [training/europarl-v8.et-en.et, training/europarl-v8.et-en.en]
      ParaCrawl:
        url: https://s3.amazonaws.com/web-language-models/paracrawl/release1/paracrawl-release1.en-et.zipporah0-dedup-clean.tgz
      Rapid:
        url: &rapid http://data.statmt.org/wmt18/translation-task/rapid2016.tgz
        members: [rapid2016.en-et.et, rapid2016.en-et.en]
      newsdev2018: {sacrebleu: wmt18/dev}
      newstest2018: {sacrebleu: wmt18}
    dev: {from: newstest2018}
    test: {from: newsdev2018}
    filters: &unfiltered {max_characters: 0, max_ratio: 0, drop_untranslated: false}
    seed: 1
  fi:
    languages: [fi, en]
    sources:
      Europarl:
        url: *europarl
        members: [training/europarl-v8.fi-en.fi, training/europarl-v8.fi-en.en]
      ParaCrawl:
        url: https://s3.amazonaws.com/web-language-models/paracrawl/release1/paracrawl-release1.en-fi.zipporah0-dedup-clean.tgz
      Rapid:
        url: *rapid
        members: [rapid2016.en-fi.fi, rapid2016.en-fi.en]
      WikiHeadlines:
        url: http://www.statmt.org/wmt15/wiki-titles.tgz
        members: wiki/fi-en/titles.fi-en
        separator: "|||"
      newstest2017: {sacrebleu: wmt17}
      newstest2018: {sacrebleu: wmt18}
    dev: {from: newstest2017}
    test: {from: newstest2018}
    filters: *unfiltered
    seed: 1
  de:
    languages: [de, en]
    sources:
      Europarl:
        url: http://www.statmt.org/wmt13/training-parallel-europarl-v7.tgz
        members: [training/europarl-v7.de-en.de, training/europarl-v7.de-en.en]
      ParaCrawl:
        url: https://s3.amazonaws.com/web-language-models/paracrawl/release1/paracrawl-release1.en-de.zipporah0-dedup-clean.tgz
      CommonCrawl:
        url: http://www.statmt.org/wmt13/training-parallel-commoncrawl.tgz
        members: [commoncrawl.de-en.de, commoncrawl.de-en.en]
      NewsCommentary:
        url: http://data.statmt.org/wmt18/translation-task/training-parallel-nc-v13.tgz
        members:
          - training-parallel-nc-v13/news-commentary-v13.de-en.de
          - training-parallel-nc-v13/news-commentary-v13.de-en.en
      Rapid:
        url: *rapid
        members: [rapid2016.de-en.de, rapid2016.de-en.en]
      newstest2017: {sacrebleu: wmt17}
      newstest2018: {sacrebleu: wmt18}
    dev: {from: newstest2017}
    test: {from: newstest2018}
    filters: *unfiltered
    seed: 1

# Sections 3.2 and 4. What they leave out is nmtpytorch 4.0's default.
defaults:
  directions: forward
  tags: none
  subwords: {scheme: unigram, joint: false, lossless: false, min_count: 5, capped: false}
  model: {architecture: gru, embedding: 400, hidden: 800, attention: 1600, encoder_layers: 1, tying: none, dropout: 0.3}
  training:
    batch_sentences: 32
    accumulate: 1
    min_pieces: 3
    max_pieces: 100
    prior: false
    optimiser: adam
    betas: [0.9, 0.999]
    rate: 1e-4
    embedding_rate: 1
    schedule: constant
    warmup: 0
    weight_decay: 0
    clip: 5
    smoothing: 0
    smoothing_over: all
    precision: auto
    epochs: 100
    steps: 1M
    validate_every: 3000
    by_accuracy: false
    patience: 20
    average: 1
    score_last: 0
  search: {beam: 6, length_penalty: 1, max_pieces: 200, split_long: false, decoder: torch, precision: float32}

methods:
  trivial: {vocabulary: joint, new_rows: random, optimiser: fresh, schedule: restart}

# The sub-word mixes. The source model learns from the de, fi and et sides of `text`, and the target
# model from the English side of the same pairs. The vocabularies are counted over `counted`.
variants:
  et: {subwords: {text: [et], counted: [et]}}
  de+et: {subwords: {text: [de, et], counted: [de, et]}}
  fi+et: {subwords: {text: [fi, et], counted: [fi, et]}}
  10-0-0: {subwords: {text: {de: 10M}, counted: [de, fi, et]}}
  5-3-2.5: {subwords: {text: {de: 5M, fi: 3M, et: 2.5M}, counted: [de, fi, et]}}
  3-3-2.5: {subwords: {text: {de: 3M, fi: 3M, et: 2.5M}, counted: [de, fi, et]}}

parents:
  fi-5M: {data: {fi: 5M}}
  fi-2.5M: {data: {fi: 2.5M}}
  de-40M: {data: {de: 40M}}
  de-20M: {data: {de: 20M}}
  de-10M: {data: {de: 10M}}
  de-5M: {data: {de: 5M}}
  de-2.5M: {data: {de: 2.5M}}
  fi+de-45M: {data: {de: 40M, fi: 5M}}
  fi+de-40M: {data: {de: 35M, fi: 5M}}
  fi+de-20M: {data: {de: 15M, fi: 5M}}
  fi+de-10M: {data: {de: 5M, fi: 5M}}
  fi+de-5M: {data: {de: 2.5M, fi: 2.5M}}
  fi+de-2.5M: {data: {de: 1.25M, fi: 1.25M}}

children:
  et-2.5M: {data: {et: 2.5M}}
  et-200k: {data: {et: 200k}}

grids:
  # Tables 1 and 2: 14 baselines
  - {parents: [], variants: [et], vocabularies: [8k, 16k, 32k]}
  - parents: []
    variants: [de+et, fi+et]
    vocabularies: [8k, 16k, 32k]
    exclude: [{child: et-200k, vocabulary: [8k, 32k]}]
  # Tables 3 to 5: 25 parents, each with two children
  - &transfer
    parents: [fi-5M, fi-2.5M]
    variants: [fi+et]
    vocabularies: [16k]
    transfers: [trivial]
    baselines: false
  - <<: *transfer
    parents: [de-40M, de-20M, de-10M, de-5M, de-2.5M]
    variants: [de+et]
  - <<: *transfer
    parents: [fi+de-45M, fi+de-40M, fi+de-20M, fi+de-10M, fi+de-5M, fi+de-2.5M]
    variants: [10-0-0, 5-3-2.5, 3-3-2.5]

scoring: {metrics: [bleu, chrf], lowercase: false}

report:
  published: ../../results/published/bardet.tsv
  claims:
    - text: The closer parent wins at equal size
      more: {transfer: trivial, parent: fi-5M}
      less: {transfer: trivial, parent: de-5M}
    - text: The full fi parent's lead over the full de parent is larger for the small child
      more: [{parent: fi-5M, child: et-200k}, {parent: de-40M, child: et-2.5M}]
      less: [{parent: de-40M, child: et-200k}, {parent: fi-5M, child: et-2.5M}]
    - text: The de parent helps the large child at full size
      more: {child: et-2.5M, parent: de-40M}
      less: &large {child: et-2.5M, transfer: scratch, variant: et, vocabulary: middle}
    - text: The de parent helps the small child at full size
      more: {child: et-200k, parent: de-40M}
      less: &small {child: et-200k, transfer: scratch, variant: et, vocabulary: middle}
    - text: Smaller de parents do not help the large child
      more: *large
      less: {child: et-2.5M, parent: &smaller [de-20M, de-10M, de-5M, de-2.5M]}
    - text: Smaller de parents do not help the small child
      more: *small
      less: {child: et-200k, parent: *smaller}
    - text: For the large child, the full fi+de parents lose to the best single-language ones
      more: {child: et-2.5M, parent: [fi-5M, de-40M]}
      less: {child: et-2.5M, parent: fi+de-45M}
    - text: For the small child, the balanced mix beats 10-0-0
      more: {child: et-200k, variant: 3-3-2.5}
      less: {child: et-200k, variant: 10-0-0}
    - text: For the small child, the balanced mix beats 5-3-2.5
      more: {child: et-200k, variant: 3-3-2.5}
      less: {child: et-200k, variant: 5-3-2.5}
    - text: Sub-words shared with German hurt the large baseline more than those shared with Finnish
      more: {child: et-2.5M, transfer: scratch, variant: fi+et}
      less: {child: et-2.5M, transfer: scratch, variant: de+et}
    - text: Sub-words shared with German hurt the small baseline more than those shared with Finnish
      more: {child: et-200k, transfer: scratch, variant: fi+et}
      less: {child: et-200k, transfer: scratch, variant: de+et}
  tables:
    findings: {kind: findings, caption: "The paper's claims, and what this run finds."}
    table1:
      caption: "Table 1. et→en BLEU without transfer, with sub-words from Estonian alone."
      where: {transfer: scratch, variant: et, metric: bleu}
      rows: [vocabulary]
      columns: [child]
      labels: {vocabulary: Pieces, et-2.5M: ET-EN 2.5M, et-200k: ET-EN 200k}
      decimals: 2
    table2:
      caption: "Table 2. et→en BLEU without transfer, with the sub-words that transfer uses."
      where: {transfer: scratch, variant: [de+et, fi+et], metric: bleu}
      rows: [vocabulary]
      columns: [variant, child]
      labels: {vocabulary: Pieces, de+et: DE+ET, fi+et: FI+ET, et-2.5M: 2.5M, et-200k: 200k}
      decimals: 2
    table3: &by_parent
      caption: "Table 3. The parents' BLEU on their own pair of languages, by the size of their data."
      where: {transfer: none, variant: [fi+et, de+et], metric: bleu}
      rows: [variant]
      columns: [parent_size]
      labels:
        variant: Parent
        fi+et: FI-EN
        de+et: DE-EN
        10-0-0: FI+DE-EN 10-0-0
        5-3-2.5: FI+DE-EN 5-3-2.5
        3-3-2.5: FI+DE-EN 3-3-2.5
      decimals: 2
    table4:
      <<: *by_parent
      caption: "Table 4. et→en BLEU of the 2.5M children, by the size of their parent's data."
      where: {transfer: trivial, child: et-2.5M, metric: bleu}
    table5:
      <<: *by_parent
      caption: "Table 5. et→en BLEU of the 200k children, by the size of their parent's data."
      where: {transfer: trivial, child: et-200k, metric: bleu}
    sources: {kind: corpora, caption: The parallel text.}
    cleaning: {kind: cleaning, caption: Pairs dropped at each step.}
    sizes: {kind: vocabularies, caption: Vocabulary sizes asked and reached.}
  figures:
    figure1:
      kind: piece_usage
      caption: "Figure 1. The source vocabulary of each mix, by the languages that use each piece."
      where: &mixes {variant: [10-0-0, 5-3-2.5, 3-3-2.5]}
    figure2:
      kind: piece_lengths
      caption: "Figure 2. Mean piece length against pieces a sentence, for each language and mix."
      where: *mixes
