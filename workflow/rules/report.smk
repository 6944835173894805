"""What a user opens. Each TSV group, table and figure is a rule, and so a target, of its own:
design, corpora, vocabularies, scores, draw_<name>, published and report."""

for name, view in views.jobs.items():

    rule:
        name:
            name
        input:
            study.inputs(view),
        output:
            view.outputs,
        log:
            view.folder / LOG,
        conda:
            CONDA
        params:
            folder=folder_of,
        shell:
            STEP


rule tables:
    input:
        targets(views.tables),


rule figures:
    input:
        targets(views.figures),


rule overlap:
    """The pieces that children share with their parents. Trains nothing."""
    input:
        targets([views.jobs["vocabularies"], *views.overlap]),


rule pieces:
    """How each language uses each vocabulary. Trains nothing."""
    input:
        targets([views.jobs["vocabularies"], *views.pieces]),
