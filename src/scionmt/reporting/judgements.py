"""The tables that judge systems, and the verdict in words."""

from collections.abc import Callable
from functools import partial

from scionmt.files import Row
from scionmt.reporting.data import CELL, Data, grouped, heading, shown, values
from scionmt.reporting.grid import Columns, Grid, listing
from scionmt.settings.report import Table, View

FLOOR = 10
"""A model that beats the copied source by less chrF has learnt next to nothing."""


def _labels(table: Table, rows: list[Row]) -> Columns:
    def cell(column: str, row: Row) -> str:
        # A blank would read as the label above it.
        absent = "-" * any(each[column] for each in rows)
        return shown(table, column, row[column]) if row[column] else absent

    columns = ("child", "method", "variant", "vocabulary")
    return {heading(table, column): partial(cell, column) for column in columns}


def _number(table: Table, column: str) -> Callable[[Row], str]:
    return lambda row: row.get(column, "") and f"{float(row[column]):.{table.decimals}f}"


def _interval(decimals: int, *columns: str) -> Callable[[Row], str]:
    def cell(row: Row) -> str:
        value, *ends = (f"{float(row[each]):+z.{decimals}f}" for each in columns if row[each])
        return f"{value} ({ends[0]} to {ends[1]})" if ends else value

    return lambda row: row[columns[0]] and cell(row)


def _metric(rows: list[Row]) -> str:
    return shown(View(), "metric", rows[0]["metric"]) if rows else "scores"


def gains(data: Data, table: Table) -> Grid:
    rows = data.rows("gains", table)

    def gain(name: str) -> Callable[[Row], str]:
        return _interval(table.decimals, name, f"{name}_low", f"{name}_high")

    referred = any(row["over_reference"] for row in rows)
    other = ("Over reference", "over_reference") if referred else ("Over the best", "over_best")
    numbers = {
        "Seeds": lambda row: row["seeds"],
        "Time": lambda row: f"{float(row['seconds']):,.0f} s",
        "Dev": _number(table, "dev"),
        "Test": _number(table, "test"),
        "Over baseline": gain("gain"),
        other[0]: gain(other[1]),
        "Ratio": lambda row: row["ratio"] and f"{float(row['ratio']):.2f}",
    }
    notes = [
        f"Mean {_metric(rows)} over directions and seeds, with each child's best on dev first. "
        "The baseline is the best on dev among those with the same back-translated text, if any. "
        "Intervals are 95%, each for itself. Where both sides have one seed, they leave seed noise "
        "out. Time is one model's training, with any first model and back-translation."
    ]
    if referred:
        notes.append(
            "The ratio is the gain over the baseline divided by the reference's, where that is "
            "clear of zero."
        )
    return listing(table.caption, rows, _labels(table, rows), numbers, notes)


def twins(data: Data, table: Table) -> Grid:
    cells = grouped(data.rows("twins", table), lambda row: values(row, (*CELL, "corpus")))
    rows = [group[0] | {row["twin"]: row["score"] for row in group} for group in cells.values()]
    counts = {
        with_twin["corpus"]: f"{with_twin['sentences']} of "
        f"{int(with_twin['sentences']) + int(without['sentences'])}"
        for with_twin, without in cells.values()
    }
    note = (
        f"Mean test {_metric(rows)}. A near twin is a training sentence, the parent's included, "
        "that shares four fifths of its words with either side of a test pair. Test pairs with "
        f"one: {'; '.join(f'{corpus}, {count}' for corpus, count in counts.items())}."
    )
    labels = {
        **_labels(table, rows),
        "Corpus": lambda row: row["corpus"] * (row["corpus"] != row["child"]),
    }
    numbers = {"With a twin": _number(table, "yes"), "Without": _number(table, "no")}
    return listing(table.caption, rows, labels, numbers, [note])


def halving(data: Data, table: Table) -> Grid:
    rungs = data.rows("halving", table)
    groups = list(grouped(rungs, lambda row: values(row, CELL)).values())
    groups.sort(key=lambda each: (each[0]["child"], -len(each), -float(each[-1]["chrf"])))
    rows = [group[-1] | {row["share"]: row["chrf"] for row in group} for group in groups]
    shares = sorted({row["share"] for row in rungs}, key=float)
    numbers = {f"At {float(share):.0%}": _number(table, share) for share in shares}
    numbers["Trained to the end"] = lambda row: row["kept"]
    note = "Dev chrF with greedy search, at these shares of the budget. Baselines compete apart."
    return listing(table.caption, rows, _labels(table, rows), numbers, [note])


def findings(data: Data, table: Table) -> Grid:
    def finding(row: Row) -> str:
        remarks = filter(None, [row["why"], "one seed" * (row["seeds"] == "1")])
        return f"{row['finding']} ({why})" if (why := "; ".join(remarks)) else row["finding"]

    labels: Columns = {
        "Claim": lambda row: row["claim"],
        "Finding": finding,
        "In": lambda row: shown(table, "metric", row["metric"]),
    }
    numbers: Columns = {
        "Published": lambda row: row["published"],
        "Ours": _interval(table.decimals, "effect", "low", "high"),
    }
    note = (
        "Where a claim is of a fall or a loss, that counts as positive. Intervals are 95%, each "
        "for itself. With one seed they cover the test sentences only."
    )
    return listing(table.caption, data.rows("findings", table), labels, numbers, [note])


def verdict(row: Row, study: str) -> tuple[str, list[str]]:
    """For one child, a headline and the sentences that follow it."""
    child, metric = row["child"], shown(View(), "metric", row["metric"])
    number = {key: float(row[key]) for key in row if row[key] and key.endswith("_score")}
    lines = []
    if winner := row["winner"]:
        gain, low, high = (float(row[key]) for key in ("gain", "gain_low", "gain_high"))
        headline = {
            "transfer": f"transfer wins, by {gain:.1f} {metric}",
            "baseline": f"training from scratch wins, by {-gain:.1f} {metric}",
            "tie": "transfer and training from scratch tie",
        }[winner]
        pairs = int(row["comparisons"])
        # A score is its cell's, over all seeds.
        ours, theirs = (
            row[f"{each}_system"].rpartition(".")[0] for each in ("transfer", "baseline")
        )
        lines.append(
            f"On {row['sentences']} test pairs, the best transfer ({ours}) scores "
            f"{number['transfer_score']:.1f} {metric}, and the best from scratch "
            f"({theirs}) {number['baseline_score']:.1f}. The gain is {gain:+.1f}, "
            f"with a 95% interval of {low:+.1f} to {high:+.1f}"
            + (f", widened for the {pairs} pairs of systems that were tried." if pairs > 1 else ".")
        )
        lines.append(
            "Seed noise is unknown for a system with one seed, so a rerun may differ by more than "
            "the interval says. To find out, give the grid three seeds."
            if row["seeds"] == "1"
            else f"Scores are means over {row['seeds']} seeds or more, and the interval covers "
            "both seeds and sentences."
        )
    else:
        headline = f"the best model scores {number['best_score']:.1f} {metric}"
        lines.append("The study needs both a baseline and a transfer to say what transfer gains.")
    ties = int(row["ties"])
    alike = f" {ties} other system{'s' * (ties > 1)} can't be shown to be worse." if ties else ""
    lines.append(f"Use {row['best']}, which did best on dev: results/{study}/best/{child}.{alike}")
    if metric == "chrF" and number["best_score"] < number["copy_score"] + FLOOR:
        lines.append(
            f"It is not fit for use: copying the source scores {number['copy_score']:.1f}. "
            "It needs more steps or more text."
        )
    return f"{child}: {headline}", lines
