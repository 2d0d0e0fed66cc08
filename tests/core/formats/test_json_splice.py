import json

from hypothesis import given
from hypothesis import strategies as st

from tidelamp.core.formats.json_splice import splice_json

VALUES = st.recursive(
    st.none() | st.integers(0, 3) | st.text('a"],é', max_size=2),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=10,
)


@given(VALUES, VALUES, st.sampled_from([None, 2, "\t"]))
def test_any_value_can_become_any_other(present, wanted, indent):
    for shape in (lambda value: value, lambda value: {"a": [0, value], "b": value}):
        assert json.loads(splice_json(json.dumps(shape(present), indent=indent), shape(wanted))) == shape(
            wanted
        )


def test_what_is_new_follows_the_layout():
    present, wanted = {"a": [1], "b": {}}, {"a": [1, {"x": [2]}], "b": {"y": 1}, "c": {"z": 1}}
    assert splice_json(json.dumps(present, indent=4), wanted) == json.dumps(wanted, indent=4)


def test_of_a_repeated_key_the_last_is_changed():
    assert splice_json('{"a":1, "a":2}', {"a": 3}) == '{"a":1, "a":3}'
