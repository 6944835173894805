# Each rule states its own threads, memory, time and GPUs. docs/cluster.md says how to name your
# account and partitions.
executor: slurm
jobs: 100
cores: 8  # the most that one job, or one group of short ones, asks for
local-cores: 2  # for downloads, tables and figures, which run where Snakemake does
latency-wait: 60

# A training that reaches its time limit is submitted again, and resumes. Slurm itself requeues one
# that is pre-empted or loses its node. Another job that fails twice has bad input.
retries: 1
preemptible-rules: [train, train_trial, backtranslate]
preemptible-retries: 30
slurm-requeue: true
slurm-pass-command-as-script: true

groups:
  vocabulary: ids
  encode: ids
  merge: ids
  borrow: ids
  translate: scoring
  score: scoring
