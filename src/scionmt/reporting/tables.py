"""Each kind of table."""

from collections.abc import Callable, Sequence

from scionmt.files import Row
from scionmt.progress import duration
from scionmt.reporting import judgements
from scionmt.reporting.data import CELL, Data, grouped, heading, plain, shown, values
from scionmt.reporting.grid import Grid, listing
from scionmt.settings.report import Table

_SPREADS = {
    "s_sel": "deviation over bootstrap samples of the sentences",
    "s_opt": "deviation over runs",
    "p": "p against the baseline",
}


def make_table(data: Data, table: Table) -> Grid:
    return _KINDS[table.kind](data, table)


def _scores(data: Data, table: Table) -> Grid:
    scores = data.scores(table)
    across = list(table.columns)
    down: list[str] = [column for column in table.rows if any(row[column] for row in scores)]
    # Two scores never share a cell: whatever else tells them apart joins the rows' labels.
    for column in (*CELL, "direction", "corpus", "split", "metric"):
        cells = grouped(scores, lambda row: values(row, [*down, *across]))
        if any(len({row.get(column) for row in cell}) > 1 for cell in cells.values()):
            down.append(column)
    by_place = {(values(row, down), values(row, across)): row for row in scores}
    rows, columns = _ordered(scores, down, table), _ordered(scores, across, table)

    def labels(names: Sequence[str], key: tuple[str, ...]) -> list[str]:
        return [shown(table, name, value) for name, value in zip(names, key, strict=True)]

    notes = ["These are published scores, not ours."] if data.only_published else []
    notes += dict.fromkeys(row["note"] for row in scores if row.get("note"))
    if table.spread:
        notes.append(f"In round brackets: {' / '.join(_SPREADS[each] for each in table.spread)}.")
    if any(row.get("published") for row in scores):
        notes.append("In square brackets: the published score.")
    if any(map(_shortfall, scores)):
        notes.append(
            "Where a corpus has fewer pairs than asked for, the number really used follows."
        )
    signatures = dict.fromkeys(
        f"{shown(table, 'metric', row['metric'])}: {row['signature']}"
        for row in scores
        if "signature" in row
    )
    return Grid(
        caption=table.caption,
        header=[
            *(heading(table, name) for name in down),
            *(" ".join(labels(across, key)).strip() or "Score" for key in columns),
        ],
        rows=[
            [*labels(down, row), *(_cell(by_place.get((row, column)), table) for column in columns)]
            for row in rows
        ],
        labels=len(down),
        notes=[*notes, *signatures],
    )


def _ordered(scores: list[Row], columns: Sequence[str], table: Table) -> list[tuple[str, ...]]:
    """As `where` lists them; else sizes as numbers, and the rest as they first come."""

    def order(column: str) -> dict[str, int]:
        found = list(dict.fromkeys(row.get(column, "") for row in scores))
        asked = next((allowed for name, allowed in table.where.items() if name == column), ())
        if asked:
            found.sort(
                key=lambda value: asked.index(value if value in asked else plain(column, value))
            )
        elif column == "vocabulary" or column.endswith("_size"):
            found.sort(key=lambda value: int(value or 0), reverse=column != "vocabulary")
        elif column == "method":
            found.sort(key=lambda value: (value != "copied source", value != "scratch"))
        return {value: place for place, value in enumerate(found)}

    orders = [order(column) for column in columns]
    keys = {values(row, columns) for row in scores}
    return sorted(
        keys, key=lambda key: [places[value] for places, value in zip(orders, key, strict=True)]
    )


def _cell(row: Row | None, table: Table) -> str:
    if not row:
        return ""

    def number(name: str) -> str:
        return (
            f"{float(row[name]):.{2 if name == 'p' else table.decimals}f}" if row.get(name) else "-"
        )

    parts = [number("score")]
    if table.spread:
        parts.append(f"({'/'.join(map(number, table.spread))})")
    if row.get("published"):
        parts.append(f"[{number('published')}]")
    return " ".join(parts + _shortfall(row))


def _shortfall(row: Row) -> list[str]:
    return [
        f"{side} {int(row[f'{side}_pairs']):,}"
        for side in ("parent", "child")
        if row.get(f"{side}_pairs") and int(row[f"{side}_pairs"]) < int(row[f"{side}_size"] or 0)
    ]


def _corpora(data: Data, table: Table) -> Grid:
    published = data.published("corpora")
    ours = [] if data.only_published else data.rows("corpora", table)
    if published:
        ours = [row for row in ours if row["corpus"] in {each["corpus"] for each in published}]
    theirs = {values(row, ("corpus", "source")): row for row in published}

    def count(row: Row | None, other: Row | None, column: str) -> str:
        number = f"{int(row[column]):,}" if row else ""
        return f"{number} [{int(other[column]):,}]".strip() if other else number

    rows = []
    for corpus, sources in grouped(ours or published, lambda row: row["corpus"]).items():
        if ours:
            total = {
                column: str(sum(int(row[column]) for row in sources))
                for column in ("pairs", "words")
            }
            sources.append(total | {"source": "Total"})
        for row in sources:
            mine, other = row if ours else None, theirs.get((corpus, row["source"]))
            counts = [count(mine, other, column) for column in ("pairs", "words")]
            rows.append(
                [shown(table, "corpus", corpus), row["source"], row.get("note", ""), *counts]
            )
    notes = [
        "Words are counted between spaces, in English or else in a corpus's second language."
    ] * bool(ours)
    notes += ["In square brackets: the published pairs and tokens."] * bool(published)
    return Grid(
        table.caption, ["Corpus", "Source", "Note", "Unique pairs", "Words"], rows, 3, notes
    )


def _cleaning(data: Data, table: Table) -> Grid:
    steps = data.rows("cleaning", table)
    corpora = list(dict.fromkeys(row["corpus"] for row in steps))
    rows = []
    for (text, step), group in grouped(steps, lambda row: values(row, ("text", "step"))).items():
        pairs = {row["corpus"]: f"{int(row['pairs']):,}" for row in group}
        if set(pairs.values()) != {"0"}:
            rows.append(
                [text or "whole corpus", step, *(pairs.get(corpus, "") for corpus in corpora)]
            )
    rows.sort(key=lambda row: row[0] != "whole corpus")
    note = (
        "The pool is what is left for training. Of it, guarded pairs match another corpus's dev "
        "or test set, and used ones are learnt from."
    )
    return Grid(table.caption, ["Text", "Step", *corpora], rows, 2, [note])


def owner(row: Row) -> str:
    """Whose vocabulary a row describes."""
    name = row["method"] if row["transfer"] == "none" else row["child"]
    return f"{name} {row['method']}" if row["transfer"] == "joint" else name


def _axes(table: Table) -> dict[str, Callable[[Row], str]]:
    return {
        "Variant": lambda row: shown(table, "variant", row["variant"]),
        "Side": lambda row: row["side"].removeprefix("joint"),
        "Size": lambda row: plain("vocabulary", row["vocabulary"]),
    }


def _vocabularies(data: Data, table: Table) -> Grid:
    distinct = [
        group[0]
        for group in grouped(data.rows("vocabularies", table), lambda row: row["key"]).values()
    ]
    numbers: dict[str, Callable[[Row], str]] = {
        "Reached": lambda row: f"{int(row['reached']):,}",
        "Entries": lambda row: f"{int(row['entries']):,}",
        "Tokens outside": lambda row: row["left_out"] and f"{float(row['left_out']):.2%}",
    }
    return listing(
        table.caption, sorted(distinct, key=owner), {"Of": owner, **_axes(table)}, numbers
    )


def _overlap(data: Data, table: Table) -> Grid:
    numbers: dict[str, Callable[[Row], str]] = {
        "Child's pieces": lambda row: f"{int(row['child_pieces']):,}",
        "Shared": lambda row: f"{int(row['shared']):,}",
        "Share": lambda row: f"{int(row['shared']) / int(row['child_pieces']):.1%}",
    }
    labels = {"Child": owner, "Method": lambda row: row["method"], **_axes(table)}
    return listing(table.caption, sorted(data.rows("overlap", table), key=owner), labels, numbers)


def _time(data: Data, table: Table) -> Grid:
    steps = sorted(data.rows("times", table), key=lambda row: -float(row["seconds"]))
    rows = [
        [row["step"], row["jobs"], duration(float(row["seconds"])), f"{int(row['peak_mb']):,}"]
        for row in steps
    ]
    note = "Summed over jobs, which may have run side by side or for another study."
    return Grid(table.caption, ["Step", "Jobs", "Time", "Peak MB"], rows, 1, [note])


_KINDS = {
    "scores": _scores,
    "gains": judgements.gains,
    "twins": judgements.twins,
    "halving": judgements.halving,
    "findings": judgements.findings,
    "time": _time,
    "corpora": _corpora,
    "cleaning": _cleaning,
    "vocabularies": _vocabularies,
    "overlap": _overlap,
}
