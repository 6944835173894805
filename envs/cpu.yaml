# Snakemake wants an environment for each rule. Steps run on the interpreter that runs Snakemake,
# so install scionmt with pip; `--sdm conda` is not supported.
channels:
  - conda-forge
dependencies:
  - python=3.11
