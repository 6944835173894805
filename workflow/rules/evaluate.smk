"""From models to sentence statistics."""


rule translate:
    """Translate the dev and test sets."""
    input:
        inputs_of("translate"),
    output:
        patterns("translate"),
    log:
        log_of("translate"),
    conda:
        CONDA
    threads: asked("translate")
    resources:
        **resources_of("translate"),
    priority: 2
    params:
        folder=folder_of,
    shell:
        STEP


rule score:
    """Compute each sentence's statistics for each metric."""
    input:
        inputs_of("score"),
    output:
        patterns("score"),
    log:
        log_of("score"),
    conda:
        CONDA
    resources:
        **resources_of("score"),
    params:
        folder=folder_of,
    shell:
        STEP
