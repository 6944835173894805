# Snakemake lays this over any other profile, so cores and resources stay out of it.

# A job's folder is named after everything that can change its result. Only a missing or an
# outdated file is a reason to run it.
rerun-triggers: [mtime]
# A job writes its summary last, so one that has it is whole, even if Snakemake never saw it end.
ignore-incomplete: true
# A run holds a lock of its own, which ends with it even after kill -9.
nolock: true
keep-going: true
scheduler: greedy
quiet: [rules, host]
