import pytest

from scionmt.corpus.guard import drop_seen, select_text
from scionmt.corpus.splits import Draw, split_corpus
from scionmt.errors import UserError
from scionmt.settings.corpus import Filters
from tests.toys import pairs, read_tsv_pairs


def split(folder, *sources, dev=10, test=10, samples=None, seed=1):
    folder.mkdir(exist_ok=True)
    every = range(len(sources))
    draws = {
        name: draw if isinstance(draw, Draw) else Draw(draw, every)
        for name, draw in (("dev", dev), ("test", test))
    }
    counts = split_corpus(sources, samples or [None] * len(sources), draws, Filters(), seed, folder)
    return {
        name: read_tsv_pairs(folder / f"{name}.tsv") for name in ("dev", "test", "pool")
    }, counts


def letters(rows):
    return {
        "".join(filter(str.isalpha, side.replace("%s", "").lower())) for row in rows for side in row
    }


def disguised(text):
    return f"%s  {text.upper().replace(' ', ' - ')} 42!"


def test_every_pair_is_counted_once(tmp_path):
    good = pairs("is", 50)
    poor = [
        good[0],
        ("", "x"),
        ("a " * 1001, "b " * 1001),
        ("12", "%s"),
        ("Same", "Same"),
        ("a", "b" * 50),
    ]
    parts, (counts,) = split(tmp_path, good + poor)
    ones = ["empty", "duplicate", "too long", "no letters", "untranslated", "length ratio"]
    expected = dict.fromkeys(ones, 1) | {"train": 30, "dev": 10, "test": 10}
    assert {fate: count for fate, count in counts["fates"].items() if count} == expected
    assert (counts["read"], counts["unique"]) == (56, 54)
    assert sorted(parts["dev"] + parts["test"] + parts["pool"]) == sorted(good)


@pytest.mark.parametrize("seed", range(3))
def test_planted_twins_of_either_side_leave_training(tmp_path, seed):
    real, others = pairs("is", 60), iter(pairs("is", 120, seed=1))
    twins = [(disguised(a), next(others)[1]) for a, _ in real] + [
        (next(others)[0], disguised(b)) for _, b in real
    ]
    parts, counts = split(tmp_path, real, twins, dev=Draw(10, [0]), test=Draw(10, [0]), seed=seed)
    assert not letters(parts["pool"]) & letters(parts["dev"] + parts["test"])
    assert not letters(parts["dev"]) & letters(parts["test"])
    assert counts[1]["fates"]["matches dev or test"] == 40
    assert set(parts["test"]) < set(real)


def test_split_follows_the_seed_not_the_order(tmp_path):
    text = pairs("is", 100)
    first, backwards, reseeded = (
        set(split(tmp_path, rows, seed=seed)[0]["test"])
        for rows, seed in ((text, 1), (text[::-1], 1), (text, 2))
    )
    assert first == backwards != reseeded


def test_given_sets_are_whole_and_in_order(tmp_path):
    text = pairs("is", 50)
    test = [text[3], ("7", "7"), text[1], text[3]]
    parts, _ = split(
        tmp_path, text, test, [text[1], text[9]], dev=Draw(None, [2]), test=Draw(None, [1])
    )
    assert (parts["test"], parts["dev"]) == (test, [text[9]])
    assert parts["pool"] == [pair for i, pair in enumerate(text) if i not in (1, 3, 9)]


def test_too_small_a_corpus_is_refused_with_the_numbers(tmp_path):
    with pytest.raises(UserError, match=r"dev: 10 pairs .* 15 read only 5 "):
        split(tmp_path, pairs("is", 15))


def select(corpus, folder, guarded=(), size=None):
    folder.mkdir(exist_ok=True)
    counts = select_text(corpus, guarded, size, folder)
    return read_tsv_pairs(folder / "train.tsv"), counts


def test_samples_are_nested_and_fair_to_a_sampled_source(tmp_path):
    sampled = pairs("is", 4000, seed=1)
    split(tmp_path, pairs("is", 400), sampled, samples=[None, 400])
    small, large, whole = (
        set(select(tmp_path, tmp_path / "t", size=n)[0]) for n in (200, 500, 9999)
    )
    assert small < large < whole
    assert (len(small), len(large), len(whole)) == (200, 500, 780)
    assert 75 < len(small & set(sampled)) < 125


def test_guard_and_unguarded_child(tmp_path):
    child, _ = split(tmp_path / "is", pairs("is", 60))
    leaks = [
        (de, disguised(en))
        for (de, _), (_, en) in zip(
            pairs("de", 7, 1), child["test"][:4] + child["dev"][:3], strict=True
        )
    ]
    split(tmp_path / "de", pairs("de", 60) + leaks, dev=0, test=0)

    safe, counts = select(tmp_path / "de", tmp_path / "safe", [tmp_path / "is"])
    assert (safe, counts) == (pairs("de", 60), {"pool": 67, "guarded": 7, "pairs": 60})

    select(tmp_path / "de", tmp_path / "all")
    assert drop_seen(tmp_path / "is", [tmp_path / "all/seen.npy"], tmp_path) == {
        "dev": 3,
        "test": 4,
    }
    assert read_tsv_pairs(tmp_path / "test.tsv") == child["test"][4:]
