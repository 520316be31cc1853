from itertools import product
from random import Random

import pytest
import rfc8785
from hypothesis import example, given, settings
from hypothesis import strategies as st

from shared.canonical import canonical
from shared.refusal import Refusal

EXACT = 2**53 - 1
LEAVES = st.none() | st.booleans() | st.text() | st.integers(-EXACT, EXACT)
VALUES = st.recursive(
    LEAVES | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(VALUES)
@example({"\uffff": 1, "\U0001f600": 2})
@example([1.0, 1e21, 1e-7, -0.0])
@example("".join(map(chr, range(0x2100))))
def test_the_bytes_are_those_of_the_rfc_library(value):
    assert canonical(value) == rfc8785.dumps(value)


def test_floats_of_every_size_are_written_as_the_rfc_library_does():
    rng = Random(1)
    for exponent, digits in product(range(-9, 24), range(1, 18)):
        number = float(f"{rng.uniform(-10, 10):.{digits}f}e{exponent}")
        assert canonical([number]) == rfc8785.dumps([number])


@pytest.mark.parametrize("value", [EXACT + 1, [-EXACT - 1], {1: 2}, float("nan"), ["\ud800"], {"a": {1}}])
def test_a_value_with_no_exact_form_is_refused(value):
    with pytest.raises(Refusal):
        canonical(value)
