"""From text to token ids."""


rule learn:
    """Learn BPE merges or a SentencePiece model."""
    input:
        inputs_of("learn"),
    output:
        patterns("learn"),
    log:
        log_of("learn"),
    conda:
        CONDA
    resources:
        **resources_of("learn"),
    params:
        folder=folder_of,
    shell:
        STEP


rule vocabulary:
    """Count the pieces of one size into a vocabulary."""
    input:
        inputs_of("vocabulary"),
    output:
        patterns("vocabulary"),
    log:
        log_of("vocabulary"),
    conda:
        CONDA
    resources:
        **resources_of("vocabulary"),
    params:
        folder=folder_of,
    shell:
        STEP


rule encode:
    """Write a text's token ids."""
    input:
        inputs_of("encode"),
    output:
        patterns("encode"),
    log:
        log_of("encode"),
    conda:
        CONDA
    resources:
        **resources_of("encode"),
    params:
        folder=folder_of,
    shell:
        STEP


rule merge:
    """Match a child's vocabulary with its parent's."""
    input:
        inputs_of("merge"),
    output:
        patterns("merge"),
    log:
        log_of("merge"),
    conda:
        CONDA
    resources:
        **resources_of("merge"),
    params:
        folder=folder_of,
    shell:
        STEP


rule borrow:
    """Take a parent's vocabulary, as it is or grown."""
    input:
        inputs_of("borrow"),
    output:
        patterns("borrow"),
    log:
        log_of("borrow"),
    conda:
        CONDA
    resources:
        **resources_of("borrow"),
    params:
        folder=folder_of,
    shell:
        STEP
