"""One thin adapter a rule. `run(spec, folder)` writes the job's files and gives its summary."""
