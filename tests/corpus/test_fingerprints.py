import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scionmt.corpus.fingerprints import NO_LETTERS, fingerprints, key_set, touches
from scionmt.text import normalise


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Delete %d files?", "delete {count} files"),
        ("Open %(name)s now", "Open %1$S now…"),
        ("Hi {{ user.name }}!", "HI { $user }"),
        ("Welcome to %PRODUCTNAME", "Welcome to $(ARG1)"),
        ('<a href="x">Sign in</a>', "Sign-in"),
        ("_Save as 2", "~Saveas 30"),
        ("Straße", "STRASSE"),
        ("ılık İş", "ILIK iş"),
        ("50%discount", "50 % discount"),
    ],
)
def test_matching(one, other):
    assert len(set(fingerprints([one, other]))) == 1


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("sár", "sar"),
        ("कि", "का"),
        ("猫", "犬"),
        ("a < b and c > d", "a d"),
        ("{some words here}", "{other words}"),
    ],
)
def test_different(one, other):
    assert len(set(fingerprints([one, other])) - {NO_LETTERS}) == 2


@given(st.lists(st.text().map(normalise)))
def test_a_key_does_not_depend_on_its_neighbours(sentences):
    assert fingerprints(sentences).tolist() == [fingerprints([each])[0] for each in sentences]


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9))), st.lists(st.integers(0, 9)))
def test_touches_is_set_membership(pairs, keys):
    found = touches(np.array(pairs, np.uint64).reshape(-1, 2), key_set([np.array(keys, np.uint64)]))
    assert found.tolist() == [bool(set(pair) & set(keys) - {NO_LETTERS}) for pair in pairs]
