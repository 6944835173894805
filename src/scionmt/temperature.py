"""Temperature sampling (Arivazhagan et al. 2019), as weights on parts of a text."""

from collections import defaultdict
from collections.abc import Hashable, Sequence


def tempered(
    parts: Sequence[tuple[Hashable, int, float]], temperature: float | None
) -> list[float]:
    """New weights for parts given as group, size and weight. Each group's share of the whole
    goes with its weighted size to the power 1/T, and the whole stays as large."""
    if not temperature:
        return [weight for _, _, weight in parts]
    sizes: dict[Hashable, float] = defaultdict(float)
    for group, size, weight in parts:
        sizes[group] += size * weight
    most = max(sizes.values())
    shares = {group: (size / most) ** (1 / temperature) for group, size in sizes.items()}
    scale = sum(sizes.values()) / sum(shares.values())
    return [weight * scale * shares[group] / sizes[group] for group, _, weight in parts]
