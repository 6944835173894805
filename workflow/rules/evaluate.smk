"""From models to sentence statistics."""


rule translate:
    """Translate the dev and test sets."""
    input:
        inputs_of("translate"),
    output:
        study.outputs("translate"),
    log:
        study.log("translate"),
    conda:
        CONDA
    threads: threads_of("translate")
    params:
        folder=folder_of,
    shell:
        STEP


rule score:
    """Compute each sentence's statistics for each metric."""
    input:
        inputs_of("score"),
    output:
        study.outputs("score"),
    log:
        study.log("score"),
    conda:
        CONDA
    params:
        folder=folder_of,
    shell:
        STEP
