"""Small made-up languages, and studies on them."""

import json
import random
import subprocess
import sys
from pathlib import Path

import pytest

from scionmt.settings.load import merge

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the reference material is absent")
CONCEPTS = 30


def lexicon(language):
    """One word for each concept."""
    draw = random.Random(language)
    consonants, vowels = draw.sample("bdfgklmnprstvþð", 7), draw.sample("aeiouáõä", 4)
    words = {}
    while len(words) < CONCEPTS:
        syllables = draw.randint(1, 3)
        words["".join(draw.choice(consonants) + draw.choice(vowels) for _ in range(syllables))] = 1
    return list(words)


def pairs(language, count, seed=0, other="en"):
    """Distinct sentences, translated word for word."""
    draw, meanings = random.Random(f"{language}{seed}"), {}
    while len(meanings) < count:
        meanings[tuple(draw.sample(range(CONCEPTS), draw.randint(4, 6)))] = 1
    sides = lexicon(language), lexicon(other)
    return [
        tuple(" ".join(side[i] for i in meaning) + "." for side in sides) for meaning in meanings
    ]


def write_tsv(path, rows):
    path.write_text("".join("\t".join(row) + "\n" for row in rows), encoding="utf-8")
    return path


def read_tsv_pairs(path):
    return [tuple(line.split("\t")) for line in path.read_text(encoding="utf-8").splitlines()]


TINY_MODEL = {"encoder_layers": 1, "decoder_layers": 1, "width": 32, "heads": 2, "feedforward": 64}


def corpus(language):
    return {
        "languages": [language, "en"],
        "sources": {"toy": f"{language}.tsv"},
        "dev": 20,
        "test": 20,
    }


BASE = {
    "name": "toy",
    "corpora": {language: corpus(language) for language in ("de", "is", "no")},
    "defaults": {"model": TINY_MODEL, "training": {"steps": 6, "batch_tokens": 256}},
    "parents": {"de": {}},
    "children": {"is": {}},
    "grids": [{"vocabularies": [40, 100]}],
    "significance": {"resamples": 100},
}


def write_study(folder, *changes, count=300):
    """The toy study, with changes laid over it, as `folder`'s config.yaml."""
    for language in ("de", "is", "no"):
        if not (folder / f"{language}.tsv").exists():
            write_tsv(folder / f"{language}.tsv", pairs(language, count))
    tree = BASE
    for change in changes:
        tree = merge(tree, change)
    (folder / "config.yaml").write_text(json.dumps(tree))
    return folder / "config.yaml"


def scionmt(folder, *arguments, ok=True, **options):
    """Run the command as a user would."""
    command = [sys.executable, "-m", "scionmt", *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", **options)
    done.text = done.stdout + done.stderr
    assert (done.returncode == 0) == ok, done.text[-6000:]
    assert "Traceback" not in done.text, done.text[-6000:]
    return done


def planned(folder, *arguments):
    """How many jobs of each rule a dry run lists."""
    text = scionmt(folder, "run", *arguments, "--dry-run").text
    table = text.rpartition("Job stats:")[2].split("\ntotal")[0] if "Job stats:" in text else ""
    rows = [line.split() for line in table.splitlines()]
    return {row[0]: int(row[1]) for row in rows if len(row) == 2 and row[1].isdigit()}


def assert_pinned(workflow, system):
    """A paper's resolved settings equal the committed ones, whatever the defaults become."""
    study, system = workflow.study, workflow.plan.systems[system].system
    parts = {
        "recipe": system.recipe,
        "parent": system.parent.recipe,
        "method": system.method,
        "scoring": study.scoring,
    }
    # A later setting that is off by default changes nothing, and is left out.
    resolved = {name: without_off(part.model_dump(mode="json")) for name, part in parts.items()}
    assert resolved == json.loads((ROOT / f"tests/workflow/{study.name}.json").read_text())


def without_off(tree):
    if not isinstance(tree, dict):
        return tree
    return {
        key: without_off(value)
        for key, value in tree.items()
        if value is not None and value is not False and value not in ([], {})
    }
