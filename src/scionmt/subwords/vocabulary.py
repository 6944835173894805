"""The rows of a model's embeddings: special symbols, language tags, bytes and pieces."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Self

from scionmt.errors import UserError

# The first three have the ids that `scionmt.nmt` expects.
SPECIALS = ("<no piece>", "<start of text>", "<end of text>", "<unknown piece>")
END, UNKNOWN = 2, 3
BYTES = tuple(f"<byte {value:02X}>" for value in range(256))


def is_piece(entry: str) -> bool:
    return " " not in entry.strip(" ")


class Vocabulary:
    def __init__(self, entries: Sequence[str]) -> None:
        self.entries = entries
        self.ids = {entry: number for number, entry in enumerate(entries)}
        self._has_bytes = BYTES[0] in self.ids
        self._longest = max(map(len, entries))
        self._bytes = [entry.encode() if is_piece(entry) else b"" for entry in entries]
        self._bytes[UNKNOWN] = " ⁇ ".encode()
        for value, name in enumerate(BYTES if self._has_bytes else ()):
            self._bytes[self.ids[name]] = bytes([value])

    @classmethod
    def of(
        cls,
        counts: Mapping[str, int],
        tags: Iterable[str] = (),
        lossless: bool = True,
        min_count: int = 1,
        limit: int | None = None,
    ) -> Self:
        """The most frequent pieces first."""
        fixed = [*SPECIALS, *tags, *(BYTES if lossless else ())]
        if limit is not None and limit <= len(fixed):
            raise UserError(
                f"subwords.capped: {limit} entries leave no room beside {len(fixed)} symbols"
            )
        frequent = (piece for piece, count in counts.items() if count >= min_count)
        return cls([*fixed, *sorted(frequent, key=lambda piece: (-counts[piece], piece))][:limit])

    def __len__(self) -> int:
        return len(self.entries)

    def spell(self, piece: str) -> list[int]:
        """The piece's id or, if it has none, those of the longest pieces and bytes that make it."""
        if piece in self.ids or not self._has_bytes:
            return [self.ids.get(piece, UNKNOWN)]
        return self.cover(piece)

    def cover(self, text: str) -> list[int]:
        """The longest pieces from the left. What none fits is spelt in bytes, if there are any."""
        ids, start = [], 0
        while start < len(text):
            for end in range(min(len(text), start + self._longest), start, -1):
                if (known := self.ids.get(text[start:end])) is not None:
                    ids.append(known)
                    break
            else:
                spelt = text[start].encode() if self._has_bytes else b""
                ids += [self.ids[BYTES[value]] for value in spelt]
            start = end
        return ids

    def cuts(self) -> list[list[tuple[int, int]]]:
        """For each entry, every two pieces that spell it."""
        ids = self.ids
        return [
            [
                (ids[entry[:at]], ids[entry[at:]])
                for at in range(1, len(entry) if is_piece(entry) else 0)
                if entry[:at] in ids and entry[at:] in ids
            ]
            for entry in self.entries
        ]

    def text(self, ids: Iterable[int]) -> str:
        return b"".join([self._bytes[number] for number in ids]).decode(errors="ignore")

    def unspoken(self) -> list[int]:
        """The ids that never belong in a translation: padding, the start symbol and the tags."""
        silent = [number for number, text in enumerate(self._bytes) if not text and number != END]
        return silent + [UNKNOWN] * self._has_bytes
