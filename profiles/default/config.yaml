# Snakemake lays this over any other profile, so cores and resources stay out of it.

# A job's folder is named after everything that can change its result. Only a missing or an
# outdated file is a reason to run it.
rerun-triggers: [mtime]
rerun-incomplete: true
keep-going: true
scheduler: greedy
quiet: [rules, host]
