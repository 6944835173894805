import pytest
import torch

from scionmt.files import read_tsv
from scionmt.nmt.optimisers import Optimisers
from scionmt.settings.system import Training
from scionmt.subwords.vocabulary import SPECIALS, Vocabulary
from scionmt.transfer.blends import inherited
from scionmt.transfer.merged import load_merged, match_rows, overlap, save_merged
from scionmt.transfer.weights import inherit_moments, inherit_weights
from tests.nmt.helpers import gru, random_model, transformer


def vocabulary(*pieces):
    return Vocabulary([*SPECIALS, *pieces])


PARENT = {
    "source": vocabulary("<to de>", "<to en>", "a", "a ", "der "),
    "target": vocabulary("x", "y", "z"),
}
CHILD = {
    "source": vocabulary("<to en>", "<to is>", "þ", "a ", '="', "a"),
    "target": vocabulary("z", "w", "x", "a"),
}


def kept(old, new):
    return {side: inherited(match_rows(old[side], new[side]), len(old[side])) for side in old}


@pytest.mark.parametrize("tying", ["all", "target", "none"])
@pytest.mark.parametrize("architecture", [transformer, gru])
def test_row_by_row(architecture, tying):
    sides = {"source": "source", "target": "source" if tying == "all" else "target"}
    old, new = ({side: each[name] for side, name in sides.items()} for each in (PARENT, CHILD))
    parent, fresh, child = (
        random_model(architecture(tying=tying), (len(each["source"]), len(each["target"])), seed)
        for seed, each in enumerate((old, new, new))
    )
    child.load_weights(inherit_weights(parent.weights(), fresh.weights(), kept(old, new)))

    sized = {
        "source_embedding": "source",
        "target_embedding": "target",
        "output_weight": "target",
        "output_bias": "target",
    }
    for name, side in sized.items():
        assert len(getattr(child, name)) == len(new[side])
        for row, entry in enumerate(new[side].entries):
            if entry in old[side].entries:
                expected = getattr(parent, name)[old[side].entries.index(entry)]
            else:
                expected = getattr(fresh, name)[row]
            assert getattr(child, name)[row].equal(expected), (name, entry)
    for name, weight in child.named_parameters():
        assert name in sized or weight.equal(parent.get_parameter(name))
    assert (child.output_weight is child.target_embedding) == (tying != "none")
    assert (child.source_embedding is child.target_embedding) == (tying == "all")


@pytest.mark.parametrize("optimiser", ["muon", "adam", "lazy_adam"])
def test_moments_follow_their_rows(optimiser):
    def stepped(vocabularies, state=None):
        model = random_model(
            transformer(tying="none"), (len(vocabularies["source"]), len(vocabularies["target"]))
        )
        optimisers = Optimisers(model, Training(optimiser=optimiser), torch.float32)
        optimisers.load_state(state or {})
        for weight in model.parameters():
            weight.grad = torch.randn_like(weight)
        optimisers.step(0.1)
        return optimisers.state()

    parent = stepped(PARENT)
    moments = inherit_moments(parent, kept(PARENT, CHILD))
    for name in ("target_embedding/exp_avg_sq", "output_bias/exp_avg"):
        assert moments[name][4].equal(parent[name][6])
        assert not moments[name][5].any()
    assert stepped(CHILD, moments)["source_embedding/step"] == 2


def test_merged_vocabulary_says_where_each_row_came_from(tmp_path):
    parent, child = PARENT["source"], CHILD["source"]
    origins = match_rows(parent, child)
    save_merged(tmp_path / "merged.tsv", child, origins)
    assert load_merged(tmp_path / "merged.tsv") == [0, 1, 2, 3, 5, None, None, 7, None, 6]
    assert [list(row.values()) for row in read_tsv(tmp_path / "merged.tsv")[7:9]] == [
        ["7", "[a ]", "parent", "7"],
        ["8", '[="]', "new", ""],
    ]
    assert overlap(parent, child, origins) == {"parent_pieces": 3, "child_pieces": 4, "shared": 2}


def test_pieces_match_across_schemes_by_text_and_boundary():
    bpe = vocabulary("<to en>", "the ", "the", "ing ", "￭. ", "(￭ ", "x")
    unigram = vocabulary("<to en>", " the", "the", "ing", ".", " (", " .")
    assert match_rows(unigram, bpe, ("unigram", "bpe"))[4:] == [4, 5, 6, 7, 8, 9, None]
    assert match_rows(bpe, unigram, ("bpe", "unigram"))[4:] == [4, 5, 6, 7, 8, 9, None]
