"""From sources to guarded training text."""


rule download:
    """Fetch an archive, a test set or a wheel."""
    output:
        study.outputs("download"),
    log:
        study.log("download"),
    conda:
        CONDA
    localrule: True
    params:
        folder=folder_of,
    shell:
        STEP


rule prepare:
    """Read, clean and split a corpus."""
    input:
        inputs_of("prepare"),
    output:
        study.outputs("prepare"),
    log:
        study.log("prepare"),
    conda:
        CONDA
    params:
        folder=folder_of,
    shell:
        STEP


rule select:
    """Sample a corpus, less other corpora's dev and test sentences."""
    input:
        inputs_of("select"),
    output:
        study.outputs("select"),
    log:
        study.log("select"),
    conda:
        CONDA
    params:
        folder=folder_of,
    shell:
        STEP


rule unseen:
    """Drop from dev and test what an unguarded parent has seen."""
    input:
        inputs_of("unseen"),
    output:
        study.outputs("unseen"),
    log:
        study.log("unseen"),
    conda:
        CONDA
    params:
        folder=folder_of,
    shell:
        STEP


rule fetch:
    """Download all that the study reads."""
    input:
        targets(study.of_kind("download")),
