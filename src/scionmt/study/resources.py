"""What a job asks of a machine or of Slurm, from the size of its work.

Times are generous. A training that outlasts its own is resubmitted, and resumes.
"""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from scionmt.settings.study import Machines
from scionmt.settings.system import DEFAULT_STEPS, Model, Recipe, Training, Transformer
from scionmt.study import specs
from scionmt.study.jobs import Job

NAMES = ("mem_mb", "runtime", "gpu", "gres", "nodes", "mpi", "tasks", "tasks_per_gpu")
"""As Snakemake's Slurm plugin knows them."""
_TOKENS_A_SENTENCE, _BYTES_A_TOKEN = 30, 8
# About half of what docs/performance.md measures.
_CORE_OPERATIONS, _GPU_OPERATIONS, _GPU_SECONDS_A_BATCH = 3e10, 3e13, 0.1


def _batch_tokens(training: Training) -> int:
    sentences = training.batch_sentences
    return _TOKENS_A_SENTENCE * sentences if sentences else training.batch_tokens


def budget_tokens(training: Training, megabytes: float = math.inf) -> float:
    """Roughly the most that a training will read, of a text of this size."""
    update = _batch_tokens(training) * training.accumulate
    limits = [
        training.tokens,
        training.steps and training.steps * update,
        training.epochs and training.epochs * megabytes * 1e6 / _BYTES_A_TOKEN,
    ]
    return min(
        (each for each in limits if each and each < math.inf), default=DEFAULT_STEPS * update
    )


def parameters(model: Model, pieces: int) -> int:
    """Near enough to size a job."""
    matrices = {"all": 1, "target": 2, "none": 3}[model.tying]
    if not isinstance(model, Transformer):
        return (matrices * pieces + 10 * model.hidden) * model.embedding + 26 * model.hidden**2
    layers, width = model.encoder_layers + model.decoder_layers, model.width
    attention = 4 * width * (layers + model.decoder_layers)
    return width * (matrices * pieces + attention + 2 * model.feedforward * layers)


def text_megabytes(job: Job, jobs: Mapping[Path, Job]) -> float:
    """Of the text that a job works on, as far as that exists yet."""

    def size(path: Path) -> float:
        packed = path.suffix in (".gz", ".tgz", ".xz", ".bz2", ".zip", ".xlsx")
        return path.stat().st_size / 1e6 * (4 if packed else 1) if path.is_file() else 0

    match spec := job.spec:
        case specs.Prepare():
            own = [file.path for origin in spec.origins for file in origin.files]
            return sum(map(size, [*own, *(path for each in job.needs for path in each.glob("*"))]))
        case specs.Select():
            return size(spec.corpus / "pool.tsv")
        case specs.Train() | specs.Trial():
            train = spec.train if isinstance(spec, specs.Trial) else spec
            return sum(text_megabytes(jobs[lesson.ids], jobs) for lesson in train.lessons)
    return sum(size(folder / "train.tsv") for folder in job.needs)


def for_text(job: Job, megabytes: float) -> dict[str, Any]:
    # SentencePiece holds all its text, many times over. Every other step streams.
    hungry = isinstance(job.spec, specs.Learn) and job.spec.segmentation.scheme == "unigram"
    java = isinstance(job.spec, specs.Score) and "meteor" in job.spec.scoring.metrics
    return {
        "threads": 1,
        "mem_mb": round(1000 + (15 if hungry else 1) * megabytes + 2500 * java),
        "runtime": round(10 + megabytes / (10 if hungry else 100)),
    }


def for_model(
    job: Job, recipe: Recipe, pieces: int, megabytes: float, threads: int, machines: Machines
) -> dict[str, Any]:
    """To train a model, or to translate with it."""
    size, training = parameters(recipe.model, pieces), recipe.training
    if trains := job.spec.trains:
        tokens = budget_tokens(training, megabytes) * getattr(job.spec, "share", 1)
        processes, nodes = recipe.processes or 1, recipe.nodes or 1
    else:
        tokens = 1e6 * (max(1, training.score_last) + megabytes)
        processes = nodes = 1
    gpus = machines.gpus and (trains or recipe.search.decoder == "torch")
    seconds = 6 * size * tokens / (_GPU_OPERATIONS if gpus else _CORE_OPERATIONS * threads)
    seconds += gpus * _GPU_SECONDS_A_BATCH * tokens / _batch_tokens(training)
    # Weights, gradients, moments and a save's copies; on a CPU, also the activations.
    memory = 2500 + size * (48 if trains else 12) / 1e6 + (0 if gpus else size / 2e4)
    request = {
        "threads": max(threads, processes),
        "mem_mb": round(processes * memory + megabytes * trains),
        "runtime": round(10 + seconds / 60 / processes / nodes),
        "processes": processes,
        "gpus": processes * gpus,
        "nodes": nodes,
    }
    if nodes == 1:
        return request | ({"gpu": processes} if gpus else {})
    # With `mpi` the plugin leaves srun to us, and `gres` counts for each node.
    across = {"mpi": "srun", "tasks": nodes, "tasks_per_gpu": 0}
    return request | across | ({"gres": f"gpu:{processes}"} if gpus else {})
