"""Translation edit rate (Snover et al. 2006), with sacreBLEU's results at many times its speed.

Each word becomes one character, so shifts are string slices and rapidfuzz measures them. sacreBLEU
searches only a band around the diagonal. While the best alignment lies inside that band the two
agree; the rare sentence whose alignment leaves it is handed to sacreBLEU.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein
from sacrebleu.metrics.lib_ter import translation_edit_rate

# tercom's limits, as sacreBLEU sets them.
_BAND, _LONGEST_PHRASE, _FARTHEST, _MOST_TRIALS = 25, 10, 50, 1000


class _Alignment(NamedTuple):
    edits: int
    gaps: list[int]
    """For each gap between the reference's words, the matching gap in the hypothesis."""
    wrong_ours: int
    """A bit for each word of the hypothesis that is not matched."""
    wrong_theirs: int


def edit_count(hypothesis: list[str], reference: list[str]) -> int:
    """Insertions, deletions, substitutions and shifts."""
    if not (hypothesis and reference):
        return len(hypothesis) + len(reference)
    letters = {word: chr(number) for number, word in enumerate({*hypothesis, *reference})}
    ours, theirs = ("".join(map(letters.__getitem__, side)) for side in (hypothesis, reference))
    places = defaultdict(list)
    for place, letter in enumerate(theirs):
        places[letter].append(place)
    masks = {letter: sum(1 << place for place in found) for letter, found in places.items()}
    shifts = trials = 0
    while alignment := _align(ours, theirs, masks):
        # The fewest edits win, then the longest phrase, the earliest one and the earliest gap.
        moves = [
            (
                Levenshtein.distance(moved := _moved(ours, start, length, gap), theirs),
                -length,
                start,
                gap,
                moved,
            )
            for _, (start, length, gap) in zip(
                range(trials, _MOST_TRIALS), _moves(ours, theirs, places, alignment), strict=False
            )
        ]
        trials += len(moves)
        if not moves or trials >= _MOST_TRIALS or (best := min(moves))[0] >= alignment.edits:
            return shifts + alignment.edits
        ours, shifts = best[-1], shifts + 1
    return translation_edit_rate(hypothesis, reference)[0]


def _align(ours: str, theirs: str, masks: dict[str, int]) -> _Alignment | None:
    # Myers' algorithm: a row of the distance table is two bit sets, where it rises and falls.
    every = rises = (1 << len(theirs)) - 1
    falls, rows = 0, [(rises, 0)]
    for letter in ours:
        same = masks.get(letter, 0)
        level = (((same & rises) + rises) ^ rises) | same | falls
        grew, shrank = (falls | ~(level | rises)) << 1 | 1, (rises & level) << 1
        rises, falls = (shrank | ~(level | grew)) & every, level & grew & every
        rows.append((rises, falls))

    def distance(i: int, j: int) -> int:
        first = (1 << j) - 1
        return i + (rows[i][0] & first).bit_count() - (rows[i][1] & first).bit_count()

    i, j, slope = len(ours), len(theirs), len(theirs) / len(ours)
    edits = left = distance(i, j)
    gaps, wrong_ours, wrong_theirs = [0] * (j + 1), 0, 0
    while i or j:
        if i and not -_BAND <= j - int(i * slope) < _BAND:
            return None
        if i and j and ours[i - 1] == theirs[j - 1]:
            gaps[j] = i
            i, j = i - 1, j - 1
            continue
        # Of equally good edits, a substitution is preferred, then dropping our word.
        left -= 1
        swapped = i and j and distance(i - 1, j - 1) == left
        dropped = not swapped and i and distance(i - 1, j) == left
        if not dropped:
            gaps[j] = i
            j -= 1
            wrong_theirs |= 1 << j
        if swapped or dropped:
            i -= 1
            wrong_ours |= 1 << i
    return _Alignment(edits, gaps, wrong_ours, wrong_theirs)


def _moves(
    ours: str, theirs: str, places: dict[str, list[int]], alignment: _Alignment
) -> Iterator[tuple[int, int, int]]:
    """Phrases that are in both, misplaced in both, and the gaps that they might move to."""
    _, gaps, wrong_ours, wrong_theirs = alignment
    for start, letter in enumerate(ours):
        for place in places.get(letter, ()):
            if abs(place - start) > _FARTHEST:
                continue
            for length in range(
                1, min(_LONGEST_PHRASE, len(ours) - start, len(theirs) - place) + 1
            ):
                if ours[start + length - 1] != theirs[place + length - 1]:
                    break
                span = (1 << length) - 1
                misplaced = wrong_ours >> start & span and wrong_theirs >> place & span
                if misplaced and not start < gaps[place + 1] <= start + length:
                    for gap in dict.fromkeys(gaps[place : place + length + 1]):
                        yield start, length, gap


def _moved(words: str, start: int, length: int, gap: int) -> str:
    rest = words[:start] + words[start + length :]
    at = gap - length if gap > start + length else gap
    return rest[:at] + words[start : start + length] + rest[at:]
