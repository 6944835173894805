"""What a rule's shell must do before it can run a step."""

import shlex
import sys
from contextlib import suppress
from pathlib import Path

from scionmt.study.worker import CURRENT


def prefix(conda: bool) -> str:
    if not conda:
        # Steps run on this interpreter, whether or not its environment is activated.
        here = shlex.quote(str(Path(sys.executable).parent))
        return f"set -euo pipefail; export PATH={here}:$PATH; "
    # A conda environment gets this package, and none of those that are installed beside it.
    package = Path(__file__).resolve().parents[1]
    folder = CURRENT.parent / "package" / package.relative_to(package.anchor).parent
    folder.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        (folder / package.name).symlink_to(package)
    return f"set -euo pipefail; export PYTHONPATH={shlex.quote(str(folder))}; "
