"""The software and hardware that a job ran on. It names no host, user or path."""

import platform
import re
import sys
from pathlib import Path
from typing import Any

_PACKAGES = ("scionmt", "torch", "numpy", "scipy", "sentencepiece", "ctranslate2", "sacrebleu")


def environment() -> dict[str, Any]:
    """Call it after the work: only what that has imported is listed."""
    loaded = {name: str(sys.modules[name].__version__) for name in _PACKAGES if name in sys.modules}
    about = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", about.read_text()) if about.exists() else None
    torch = sys.modules.get("torch")
    return {
        "packages": {"python": platform.python_version(), **loaded},
        "processor": named[1] if named else platform.machine(),
        "threads": torch.get_num_threads() if torch else 1,
        "gpu": torch.cuda.get_device_name() if torch and torch.cuda.is_initialized() else None,
    }
