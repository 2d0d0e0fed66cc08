from hypothesis import given
from hypothesis import strategies as st

from tidelamp.core.engine.view import Item
from tidelamp.tray_app.backends.linux.rows import Rows
from tidelamp.tray_app.desktop.markup import fit_utf16, windows_label


def menu_of(*keys):
    return tuple(Item(key, key) for key in keys)


def shown(row):
    return [(child.item.label, shown(child)) for child in row.children if child.visible]


def shape(row):
    return [(child.id, child.visible, shape(child)) for child in row.children]


def wanted(menu):
    return [(item.label, wanted(item.children)) for item in menu]


def menus(children):
    item = st.builds(Item, st.sampled_from("abcd"), st.sampled_from(["", "x", "y"]), st.none(), children)
    return st.lists(item, max_size=5).map(tuple)


@given(st.lists(st.tuples(menus(menus(st.just(()))), st.booleans()), max_size=8))
def test_the_visible_rows_are_the_latest_menu_or_keep_their_shape(steps):
    rows = Rows()
    for menu, keep_shape in steps:
        before = shape(rows.root)
        changes = rows.update(menu, keep_shape=keep_shape)
        if keep_shape:
            assert (shape(rows.root), changes.rearranged) == (before, [])
        else:
            assert shown(rows.root) == wanted(menu)
        assert all(row.id == number for number, row in rows.by_id.items())


def test_rows_that_keep_their_shape_still_change_their_text():
    rows = Rows()
    rows.update(menu_of("waiting", "battery"))
    rows.update((Item("battery", "61%"), Item("new", "new")), keep_shape=True)
    assert shown(rows.root) == [("waiting", []), ("61%", [])]


def test_a_row_that_comes_and_goes_keeps_its_number_and_needs_no_new_layout():
    rows = Rows()
    rows.update(menu_of("waiting", "battery"))
    numbers = [row.id for row in rows.root.children]
    assert rows.update(menu_of("battery")).rearranged == []
    assert rows.update(menu_of("waiting", "battery")).rearranged == []
    assert [row.id for row in rows.root.children] == numbers


def test_numbers_stay_few_and_are_not_reused_soon():
    rows, last_used = Rows(), {}
    for turn in range(3000):
        rows.update((Item("recent", "Recent", children=menu_of(*map(str, range(turn + 10, turn, -1)))),))
        newest = rows.root.children[0].children[0].id
        assert turn - last_used.get(newest, -1000) > 100
        last_used[newest] = turn
    assert len(rows.by_id) <= 20
    assert max(last_used) < 300


@given(st.text(st.characters() | st.sampled_from("😀\0\ud800"), max_size=40), st.integers(2, 20))
def test_windows_text_fits_its_field(text, units):
    fitted = fit_utf16(text, units)
    assert len(fitted.encode("utf-16-le")) <= 2 * units
    assert "\0" not in fitted


def test_windows_text_is_cut_between_characters_and_has_no_shortcuts():
    assert (fit_utf16("😀😀😀", 4), fit_utf16("😀😀", 4), windows_label("R&D")) == ("😀…", "😀😀", "R&&D")
