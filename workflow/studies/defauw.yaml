# Defauw et al., "Being Generous with Sub-Words towards Small NMT Children", at the paper's size.
# docs/defauw.md says where each table and figure comes from, and where we depart from the paper.
version: 1
name: defauw

# Table 1. To use a local copy of a source, give it `files` in a config that extends this one.
corpora:
  de:
    languages: [de, en]
    sources:
      DGT: &dgt {opus: DGT, version: v4}
      DCEP: {url: "http://data.statmt.org/DCEP/DE-EN.tsv.xz", columns: [de, en]}
      Tatoeba: &tatoeba {opus: Tatoeba, version: v2}
    dev: 1000
    test: 0
    filters: &unfiltered {max_characters: 0, max_ratio: 0, drop_untranslated: false}
    seed: 1
  nl:
    languages: [nl, en]
    sources:
      DGT: *dgt
      DCEP: {url: "http://data.statmt.org/DCEP/EN-NL.tsv.xz", columns: [en, nl]}
      Tatoeba: *tatoeba
    dev: 1000
    test: 0
    filters: *unfiltered
    seed: 1
  sv:
    languages: [sv, en]
    sources:
      DGT: *dgt
      DCEP: {url: "http://data.statmt.org/DCEP/EN-SV.tsv.xz", columns: [en, sv]}
      Tatoeba: *tatoeba
    dev: 1000
    test: 3000
    filters: *unfiltered
    seed: 1
  is:
    languages: [is, en]
    sources:
      EUbookshop: &bookshop {opus: EUbookshop, version: v2}
      Tatoeba: *tatoeba
      JW300:
        opus: [bible-uedin, ParIce]
        version: v1
        sample: 451k
        note: "Withdrawn. Substitute: a sample of bible-uedin and ParIce"
      TildeModel: {opus: TildeMODEL, version: v2018}
      ELRC:
        opus:
          - ELRC-502-Icelandic_Financial_
          - ELRC-504-www.iceida.is
          - ELRC-505-www.pfs.is
          - ELRC-506-www.lanamal.is
          - ELRC-508-Tilde_Statistics_Ice
          - ELRC-509-Gallery_Iceland
          - ELRC-510-Harpa_Reykjavik_Conc
          - ELRC-511-bokmenntaborgin_is
          - ELRC-516-Icelandic_Medicines
          - ELRC-517-Icelandic_Directorat
          - ELRC-597-www.nordisketax.net
          - ELRC-718-Statistics_Iceland
          - ELRC-728-www.norden.org
        version: v1
        note: The paper lists none; these are the 13 earliest in OPUS
    dev: {size: 1000, from: [EUbookshop, Tatoeba, ELRC]}
    test: {size: 2000, from: [EUbookshop, Tatoeba, ELRC]}
    filters: *unfiltered
    seed: 1
  ga:
    languages: [ga, en]
    sources:
      DGT: *dgt
      DCEP: {url: "http://data.statmt.org/DCEP/EN-GA.tsv.xz", columns: [en, ga]}
      EUbookshop: *bookshop
      Legislation: {opus: ELRC-781-Gaois_legislation, version: v1, note: Only the part that is in OPUS}
      EUconst: {opus: EUconst, version: v1}
      ParaCrawl: {opus: ParaCrawl, version: v5, note: Without the authors' own processing}
      # Last, so that its sample is of pairs that the other sources lack.
      Crawl:
        opus: ParaCrawl
        version: v7.1
        sample: 131k
        note: "Never released. Substitute: a sample of ParaCrawl v7.1"
    dev: {size: 1000, from: [DGT, DCEP]}
    test: {size: 3000, from: [DGT, DCEP]}
    filters: *unfiltered
    seed: 1
  # Section 2.3.1 mentions zero-shot translation without scoring it. No model trains on this.
  sv-de:
    languages: [sv, de]
    sources:
      EUconst: {opus: EUconst, version: v1}
    dev: 0
    test: 1000
    filters: *unfiltered
    seed: 1

# OpenNMT-tf's base Transformer with its defaults of late 2019 (section 2.2).
defaults:
  directions: both
  tags: both
  subwords: {scheme: bpe, split_punctuation: true, joint: true, capped: true, lossless: false, min_count: 1}
  model:
    architecture: transformer
    encoder_layers: 6
    decoder_layers: 6
    width: 512
    heads: 8
    feedforward: 2048
    activation: relu
    positions: opennmt
    norm: pre
    norm_epsilon: 1e-4
    tying: none
    init: glorot
    dropout: 0.1
    attention_dropout: 0.1
    feedforward_dropout: 0.1
  training:
    batch_tokens: 3072
    accumulate: 9
    min_pieces: 1
    max_pieces: 100
    prior: false
    optimiser: lazy_adam
    betas: [0.9, 0.998]
    rate: 9.882e-4  # 2 / sqrt(512 * 8000)
    embedding_rate: 1
    schedule: inverse_sqrt
    warmup: 8000
    weight_decay: 0
    clip: 0
    smoothing: 0.1
    smoothing_over: wrong
    precision: auto
    # Left open by the paper. The toolkit's 500,000 updates would be hundreds of Icelandic epochs,
    # so we stop after five epochs without a better dev loss.
    steps: 500k
    validate_every: epoch
    by_accuracy: false
    patience: 5
    score_last: 5  # a cell of Tables 2 and 3 is the mean over the last five epochs
    average: 8  # for the model that children start from
  search: {beam: 4, length_penalty: 0, max_pieces: 250, split_long: false, decoder: torch, precision: float32}

# Left open by the paper, apart from the random rows. These choices are OpenNMT-tf 2.0's.
methods:
  dynamic: {vocabulary: child, new_rows: random, optimiser: inherit, schedule: restart}

parents:
  de+nl+sv: {data: [de, nl, sv], scored_on: [sv, sv-de], seed: 1}

children:
  is: {data: [is]}
  ga: {data: [ga]}

grids:
  - vocabularies: [10k, 32k, 64k]
    transfers: [dynamic, joint]
    seeds: [1]
    exclude: [{child: ga, transfer: joint}]

# multeval expects tokenised, lower-cased text.
scoring: {metrics: [bleu, meteor, ter, chrf], tokenize: 13a, lowercase: true}
significance: {resamples: 10000, seed: 1}

report:
  published: ../../results/published/defauw.tsv
  published_corpora: ../../results/published/defauw-corpora.tsv
  claims:
    - text: Larger vocabularies help the parent
      more: {transfer: none, direction: &swedish [sv-en, en-sv], vocabulary: largest}
      less: {transfer: none, direction: *swedish, vocabulary: smallest}
      published: Figure 3
    - text: Transfer gives next to nothing (under 1 BLEU) at the smallest size
      more: &child_small {transfer: dynamic, vocabulary: smallest}
      less: &baseline_small {transfer: scratch, vocabulary: smallest}
      under: 1
    - text: Its gain grows from the smallest size to the largest
      more: [{transfer: dynamic, vocabulary: largest}, *baseline_small]
      less: [{transfer: scratch, vocabulary: largest}, *child_small]
    - text: Transfer beats joint multilingual training
      more: {child: is, transfer: dynamic}
      less: {child: is, transfer: joint}
    - text: The overlap with the parent grows in number
      metric: shared
      more: {transfer: dynamic, vocabulary: largest}
      less: *child_small
      published: Figure 6
    - text: The overlap falls in share
      metric: share
      more: *child_small
      less: {transfer: dynamic, vocabulary: largest}
      published: over 1/3 to about 1/4
    - text: en→ga gains less than the other three directions
      more: [{transfer: dynamic, direction: &others [is-en, en-is, ga-en]}, {transfer: scratch, direction: en-ga}]
      less: [{transfer: scratch, direction: *others}, {transfer: dynamic, direction: en-ga}]
  tables:
    findings:
      kind: findings
      caption: "The paper's claims, and what this run finds."
      labels: {shared: pieces, share: "% of pieces"}
    table1:
      kind: corpora
      caption: "Table 1. The parallel text."
      labels: {de: DE-EN, nl: NL-EN, sv: SV-EN, is: IS-EN, ga: GA-EN}
    table2: &results
      caption: "Table 2. Icelandic: baselines, children, and multilingual models that include it."
      where: {child: is, transfer: [scratch, dynamic, joint], metric: [bleu, meteor, ter]}
      rows: [transfer, vocabulary, metric]
      columns: [direction]
      spread: [s_sel, s_opt]
      labels: {transfer: Model, scratch: B-NMT, dynamic: M-NMT ⇒ B-NMT, joint: M-NMT + IS}
    table3:
      <<: *results
      caption: "Table 3. Irish: baselines and children."
      where: {child: ga, transfer: [scratch, dynamic], metric: [bleu, meteor, ter]}
    significance:
      caption: Each system against the baseline of its vocabulary size.
      where: {transfer: [dynamic, joint], metric: [bleu, meteor, ter]}
      rows: [child, transfer, vocabulary, direction]
      spread: [p]
    parents:
      caption: The parents. Between Swedish and German they translate zero-shot.
      where: {transfer: none, metric: [bleu, meteor, ter]}
      rows: [direction, vocabulary]
      spread: [s_sel, s_opt]
    cleaning: {kind: cleaning, caption: Pairs dropped at each step.}
    sizes: {kind: vocabularies, caption: Vocabulary sizes asked and reached.}
  figures:
    figure1:
      kind: systems
      caption: "Figure 1. The multilingual models and the two cold starts."
      where: {transfer: [none, dynamic, joint]}
    figure2:
      kind: vocabularies
      caption: "Figure 2. From BPE models to the Icelandic child's vocabulary."
      where: {child: is}
    figure3:
      caption: "Figure 3. The parent's BLEU between English and Swedish."
      metric: bleu
      where: {transfer: none, direction: [sv-en, en-sv]}
    figure4: &bleu
      caption: "Figure 4. BLEU for Icelandic, with and without transfer."
      metric: bleu
      where: {child: is, transfer: [scratch, dynamic]}
      labels: {scratch: B-NMT, dynamic from de+nl+sv: M-NMT ⇒ B-NMT}
    figure5:
      <<: *bleu
      caption: "Figure 5. BLEU for Irish, with and without transfer."
      where: {child: ga, transfer: [scratch, dynamic]}
    figure6:
      kind: overlap
      caption: "Figure 6. Pieces that each child shares with the parent, in number and in share."
    curves: {kind: curves, caption: Dev loss during training.}
