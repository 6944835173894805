"""Our decoder on a file of ids, as `scionmt translate` runs an export. Loading is not timed."""

import json
import sys
import time
from pathlib import Path
from typing import Any

from scionmt.files import read_lines
from scionmt.settings.system import Search
from scionmt.subwords.codec import Codec
from scionmt.subwords.vocabulary import END
from scionmt.translator.ctranslate import Compiled


def main(task: dict[str, Any]) -> dict[str, Any]:
    export = Path(task["export"])
    vocabulary = Codec.load(export / "source").vocabulary
    engine = Compiled(export, (vocabulary, vocabulary))
    began = time.perf_counter()
    ids = engine.search(
        [[*map(int, line.split()), END] for line in read_lines(Path(task["src"]))], Search()
    )
    return {"value": len(ids) / (time.perf_counter() - began), "ids": ids}


if __name__ == "__main__":
    print(json.dumps(main(json.loads(sys.argv[1]))))
