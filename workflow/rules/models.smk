"""Training."""


rule train:
    """Train a parent, a baseline, a child or a joint model."""
    input:
        inputs_of("train"),
    output:
        patterns("train"),
    log:
        log_of("train"),
    conda:
        CONDA
    threads: asked("train")
    resources:
        **resources_of("train"),
    priority: 1
    params:
        folder=folder_of,
    shell:
        STEP


rule train_trial:
    """Train an entrant of successive halving up to a rung."""
    input:
        inputs_of("trial"),
    output:
        patterns("trial"),
    log:
        log_of("trial"),
    conda:
        CONDA
    threads: asked("trial")
    resources:
        **resources_of("trial"),
    priority: 1
    params:
        folder=folder_of,
    shell:
        STEP


checkpoint choose:
    """Keep the best entrants of a rung. The DAG then grows by their jobs."""
    input:
        inputs_of("choose"),
        lambda wildcards: kept_by_halving(STORE / "choose" / wildcards.job),
    output:
        patterns("choose"),
    log:
        log_of("choose"),
    conda:
        CONDA
    localrule: True
    retries: 0
    params:
        folder=folder_of,
    shell:
        STEP


rule backtranslate:
    """Make synthetic pairs with a first model."""
    input:
        inputs_of("backtranslate"),
    output:
        patterns("backtranslate"),
    log:
        log_of("backtranslate"),
    conda:
        CONDA
    threads: asked("backtranslate")
    resources:
        **resources_of("backtranslate"),
    params:
        folder=folder_of,
    shell:
        STEP


rule adopt:
    """Take in a parent that exists already."""
    input:
        inputs_of("adopt"),
    output:
        patterns("adopt"),
    log:
        log_of("adopt"),
    conda:
        CONDA
    resources:
        **resources_of("adopt"),
    params:
        folder=folder_of,
    shell:
        STEP
