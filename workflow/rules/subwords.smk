"""From text to token ids."""


rule learn:
    """Learn BPE merges or a SentencePiece model."""
    input:
        inputs_of("learn"),
    output:
        study.outputs("learn"),
    log:
        study.log("learn"),
    conda:
        CONDA
    params:
        folder=folder_of,
    shell:
        STEP


rule vocabulary:
    """Count the pieces of one size into a vocabulary."""
    input:
        inputs_of("vocabulary"),
    output:
        study.outputs("vocabulary"),
    log:
        study.log("vocabulary"),
    conda:
        CONDA
    params:
        folder=folder_of,
    shell:
        STEP


rule encode:
    """Write a text's token ids."""
    input:
        inputs_of("encode"),
    output:
        study.outputs("encode"),
    log:
        study.log("encode"),
    conda:
        CONDA
    params:
        folder=folder_of,
    shell:
        STEP


rule merge:
    """Match a child's vocabulary with its parent's."""
    input:
        inputs_of("merge"),
    output:
        study.outputs("merge"),
    log:
        study.log("merge"),
    conda:
        CONDA
    params:
        folder=folder_of,
    shell:
        STEP


rule borrow:
    """Take a parent's sub-word model and vocabulary."""
    input:
        inputs_of("borrow"),
    output:
        study.outputs("borrow"),
    log:
        study.log("borrow"),
    conda:
        CONDA
    params:
        folder=folder_of,
    shell:
        STEP
