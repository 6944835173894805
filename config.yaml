# The demo study. It also teaches the format; docs/settings.md lists every setting.
# To change it, write a file that starts with `extends: builtin:demo` and holds only the changes.
version: 1
name: demo  # results go to results/demo

# Parallel text. Each corpus is cleaned, and 500 dev and 500 test pairs are held out.
# For your own files, write   sources: {mine: [text.is, text.en]}   or   sources: {mine: text.tsv}
corpora:
  de:
    languages: [de, en]
    sources: &software  # translations of four programs, read out of their PyPI wheels
      software:
        wheels:
          gramps==6.0.8: sha256:56f03bcb643320eb9f9892d4c3f8bbe7c4c4d2e4c71e56f598584af24561ec1c
          weblate==2026.10.1: sha256:27a779ceb05fec3665081df0d3f46f4b6ac0e3f499160a1c3cb145e8e35853d2
          wagtail==8.0.1: sha256:1e6ad5c7891a54efce1400e168298b5a2cc343b642cee89c31bf5ec30c98b26c
          homeassistant==2026.11.0: sha256:7ca5fbde9dea879ac7723949fc84347aac5182e6309c357b2e4973fd391b00f7
    dev: 200
    test: 200
  nl: {languages: [nl, en], sources: *software, dev: 200, test: 200}
  sv: {languages: [sv, en], sources: *software, dev: 200, test: 200}
  fi: {languages: [fi, en], sources: *software, dev: 200, test: 200}
  is: {languages: [is, en], sources: *software}
  et: {languages: [et, en], sources: *software}

# The recipe that every system starts from. This one is small enough for two CPU cores.
# Each model translates both into and out of English.
defaults:
  model: {encoder_layers: 2, decoder_layers: 2, width: 128, heads: 2, feedforward: 512, dropout: 0.05}
  training: {steps: 600, batch_tokens: 2048, rate: 0.008}

# Parents and children lay their own settings over the defaults. `data` lists corpora, or maps them
# to a number of pairs. No parent learns a sentence that is in any child's dev or test set.
parents:
  de+nl+sv:
    data: [de, nl, sv]
  fi:
    data: [fi]

children:
  is:
    data: [is]
  et:
    data: {et: 10k}

# A grid trains every combination of its axes, and each child once more from scratch, with the
# same settings and budget, as its baseline. Add a size, a method or a seed and only the new
# models are trained.
grids:
  - vocabularies: [2k, 4k]  # BPE merges
    parents: [de+nl+sv, fi]
    children: [is, et]
    transfers: [dynamic]  # Defauw et al.'s; `trivial` is Bardet et al.'s
    seeds: [1]
