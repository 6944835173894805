"""What a user opens. Each of these is a rule, and so a target, of its own: design, corpora,
vocabularies, advice, scores, verdict, findings, provenance, draw_<name>, published and report."""


for name, view in study.views.items():

    rule:
        name:
            name
        input:
            lambda wildcards, folder=view.folder: study.inputs(folder, forced()),
            lambda wildcards, folder=view.folder: kept_by_halving(folder),
        output:
            [for_snakemakes_report(path) for path in view.outputs],
        log:
            view.folder / LOG,
        conda:
            CONDA
        localrule: True
        retries: 0
        params:
            folder=folder_of,
        shell:
            STEP


rule tables:
    input:
        study.targets("tables"),


rule figures:
    input:
        study.targets("figures"),


rule overlap:
    """The pieces that children share with their parents. Trains nothing."""
    input:
        study.targets("overlap"),


rule pieces:
    """How each language uses each vocabulary. Trains nothing."""
    input:
        study.targets("pieces"),
