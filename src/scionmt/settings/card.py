"""What a model's folder says of the model."""

from pathlib import Path
from typing import Literal, Self

from scionmt.errors import UserError
from scionmt.files import read_versioned, write_json
from scionmt.settings.base import Settings
from scionmt.settings.load import check
from scionmt.settings.system import Model, Tags

FORMAT = 1


class Card(Settings):
    format: int = FORMAT
    model: Model
    tags: Tags
    directions: tuple[tuple[str, str], ...]
    """Those that it was trained on."""
    longest_source: int
    """In pieces, among the sentences that it was trained on."""
    pairs: int
    steps: int
    dev_loss: float
    inherited: bool
    exported: Literal["int8", "float32"] | None = None
    """The precision, if this is a CTranslate2 export."""

    def save(self, folder: Path) -> None:
        write_json(folder / "model.json", self.model_dump(mode="json"))

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / "model.json"
        if not path.is_file():
            raise UserError(f"{folder}: no model here. Try results/<study>/models/<system>.")
        return check(cls, read_versioned(path, FORMAT), str(path))
