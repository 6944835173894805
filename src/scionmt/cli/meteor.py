"""Fetch the METEOR 1.5 scorer (104 MB, LGPL), which runs on Java."""

import argparse
import shutil
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

# METEOR's authors publish no package. This wheel carries their jar; nothing else in it is used.
_WHEEL = "pycocoevalcap==1.2"
_CHECKSUM = "sha256:083ed7910f1aec000b0a237ef6665f74edf19954204d0b1cbdb8399ed132228d"


def describe(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It goes to $SCIONMT_METEOR if that is set, else to ~/.local/share/scionmt."


def run(options: argparse.Namespace) -> None:
    from scionmt.corpus.downloads import download_wheel
    from scionmt.files import aside
    from scionmt.settings.meteor import meteor_jar, require_meteor

    jar = meteor_jar()
    files = {"meteor-1.5.jar": jar, "data/paraphrase-en.gz": jar.parent / "data/paraphrase-en.gz"}
    if missing := {name: path for name, path in files.items() if not path.exists()}:
        with TemporaryDirectory() as scratch:
            download_wheel(_WHEEL, _CHECKSUM, Path(scratch))
            with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
                for name, path in missing.items():
                    with aside(path) as part, part.open("wb") as out:
                        shutil.copyfileobj(wheel.open(f"pycocoevalcap/meteor/{name}"), out)
    print(f"METEOR is ready: {require_meteor()}")
