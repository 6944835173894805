"""CTranslate2 with nothing around it: segmented text in and out, all in one sorted call."""

import json
import os
import sys
from pathlib import Path

import ctranslate2


def main(task: dict[str, str]) -> None:
    translator = ctranslate2.Translator(
        task["export"], inter_threads=os.cpu_count(), intra_threads=1
    )
    sources = [line.split("\t") for line in Path(task["input"]).read_text("utf-8").split("\n")[:-1]]
    results = translator.translate_batch(
        sources, max_batch_size=512, batch_type="tokens", beam_size=4
    )
    Path(task["output"]).write_text(
        "".join("\t".join(each.hypotheses[0]) + "\n" for each in results), "utf-8"
    )


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
    print("{}")
