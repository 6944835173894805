"""From sources to guarded training text."""


rule download:
    """Fetch an archive, a test set or a wheel."""
    output:
        patterns("download"),
    log:
        log_of("download"),
    conda:
        CONDA
    localrule: True
    retries: 0
    params:
        folder=folder_of,
    shell:
        STEP


rule prepare:
    """Read, clean and split a corpus."""
    input:
        inputs_of("prepare"),
    output:
        patterns("prepare"),
    log:
        log_of("prepare"),
    conda:
        CONDA
    resources:
        **resources_of("prepare"),
    params:
        folder=folder_of,
    shell:
        STEP


rule select:
    """Sample a corpus, less other corpora's dev and test sentences."""
    input:
        inputs_of("select"),
    output:
        patterns("select"),
    log:
        log_of("select"),
    conda:
        CONDA
    resources:
        **resources_of("select"),
    params:
        folder=folder_of,
    shell:
        STEP


rule unseen:
    """Drop from dev and test what an unguarded parent has seen."""
    input:
        inputs_of("unseen"),
    output:
        patterns("unseen"),
    log:
        log_of("unseen"),
    conda:
        CONDA
    resources:
        **resources_of("unseen"),
    params:
        folder=folder_of,
    shell:
        STEP


rule twins:
    """Find the test sentences that have a near twin in the training text."""
    input:
        inputs_of("twins"),
    output:
        patterns("twins"),
    log:
        log_of("twins"),
    conda:
        CONDA
    resources:
        **resources_of("twins"),
    params:
        folder=folder_of,
    shell:
        STEP


rule fetch:
    """Download all that the study reads."""
    input:
        study.targets("fetch"),
