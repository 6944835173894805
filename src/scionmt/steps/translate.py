"""Translate dev and test sets, with the final model or with each checkpoint that is scored."""

from pathlib import Path

from scionmt.corpus.pairs import stored_side
from scionmt.files import read_json, write_json
from scionmt.nmt.keeping import tidy
from scionmt.study.specs import SPLITS, SUMMARY, Translate
from scionmt.translator import Translator


def run(spec: Translate, folder: Path) -> None:
    checkpoints = tidy(spec.model, read_json(spec.model / SUMMARY)["scored"])
    # By direction, then split, then run.
    translations: list[dict[str, list[list[str]]]] = [
        {split: [] for split in SPLITS} for _ in spec.directions
    ]
    for weights in checkpoints or [spec.model / "model/model.safetensors"]:
        translator = Translator(spec.model / "model", spec.search, weights)
        for direction, by_split in zip(spec.directions, translations, strict=True):
            for split, runs in by_split.items():
                sources = list(
                    stored_side(direction.held_out / f"{split}.tsv", direction.source_side)
                )
                runs.append(translator.translate(sources, *direction.languages))
    write_json(folder / "translations.json", translations)
