import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.journals import NOW, touch
from tidelamp.core.features.journal.pulses import log_pulse
from tidelamp.core.store.settings import Settings

BRIDGE_ON = Settings({"coherence.bridge": True})


def bridged(folders, workspace, state, settings=BRIDGE_ON):
    touch(workspace.path, "data/state.json")
    (workspace.path / "data/state.json").write_bytes(state)
    logged = log_pulse(workspace, "", settings, NOW)
    return (workspace.path / "data/state.json").read_bytes(), logged


def test_it_is_off_by_default(folders, workspace):
    assert bridged(folders, workspace, b"{}", Settings())[0] == b"{}"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            '{"é":1.10,"medulla":{"last_coherence":[0] ,"b":1e3}}',
            '{"é":1.10,"medulla":{"last_coherence":@ ,"b":1e3}}',
        ),
        ('{\r\n\t"a": "}"\r\n}\r\n', '{\r\n\t"a": "}",\r\n\t"medulla": {"last_coherence": @}\r\n}\r\n'),
        ('{"medulla": null, "a": {"medulla": 1}}', '{"medulla": {"last_coherence": @}, "a": {"medulla": 1}}'),
        (' {"medulla": { }}', ' {"medulla": {"last_coherence": @ }}'),
    ],
)
def test_every_other_byte_stays(folders, workspace, before, after, encoding):
    state, logged = bridged(folders, workspace, before.encode(encoding))
    assert state == after.replace("@", json.dumps(logged.reading.to_json())).encode(encoding)


def test_a_big_endian_file_keeps_its_byte_order(folders, workspace):
    state, logged = bridged(folders, workspace, '\ufeff{"medulla": null}'.encode("utf-16-be"))
    after = json.dumps({"medulla": {"last_coherence": logged.reading.to_json()}})
    assert state == f"\ufeff{after}".encode("utf-16-be")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_a_tiny_wide_file_needs_no_byte_order_mark(folders, workspace, encoding):
    state, logged = bridged(folders, workspace, "{}".encode(encoding))
    assert json.loads(state.decode(encoding)) == {"medulla": {"last_coherence": logged.reading.to_json()}}


@given(
    junk=st.binary().map(lambda raw: b"{x" + raw) | st.sampled_from([b"[1]", b'{"medulla": 7}', b"[" * 5000])
)
def test_a_file_that_it_cannot_extend_is_left_alone_with_a_warning(folders, workspace, junk):
    state, logged = bridged(folders, workspace, junk)
    assert state == junk
    assert "state.json is left as it is" in logged.warnings[0]
