"""Training."""


rule train:
    """Train a parent, a baseline, a child or a joint model."""
    input:
        inputs_of("train"),
    output:
        study.outputs("train"),
    log:
        study.log("train"),
    conda:
        CONDA
    threads: threads_of("train")
    priority: 1
    params:
        folder=folder_of,
    shell:
        STEP


rule adopt:
    """Take in a parent that exists already."""
    input:
        inputs_of("adopt"),
    output:
        study.outputs("adopt"),
    log:
        study.log("adopt"),
    conda:
        CONDA
    params:
        folder=folder_of,
    shell:
        STEP
