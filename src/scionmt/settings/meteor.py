"""Where the METEOR scorer is. Apart from the scoring, so that a study can check at its start."""

import os
import shutil
from pathlib import Path

from scionmt.errors import UserError


def meteor_jar() -> Path:
    if chosen := os.environ.get("SCIONMT_METEOR"):
        return Path(chosen)
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    return data / "scionmt/meteor/meteor-1.5.jar"


def require_meteor() -> Path:
    jar = meteor_jar()
    if not (jar.is_file() and (jar.parent / "data/paraphrase-en.gz").is_file()):
        raise UserError(
            f"METEOR is asked for, but {jar} or the data/paraphrase-en.gz beside it is missing. "
            "Run `scionmt install-meteor`, or set SCIONMT_METEOR to your own meteor-1.5.jar."
        )
    if not shutil.which("java"):
        raise UserError("METEOR is asked for, and needs `java` on the PATH. Java 17 works.")
    return jar
