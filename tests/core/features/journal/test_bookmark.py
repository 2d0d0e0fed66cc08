"""Reading only what was added gives what reading the whole journal would."""

import random

from support.journals import NOW
from tidelamp.core.features.journal import journal
from tidelamp.core.features.journal.journal import summarise_journal
from tidelamp.core.features.journal.loss_watcher import LossWatcher
from tidelamp.core.features.journal.pulses import log_pulse
from tidelamp.core.formats.times import iso_utc
from tidelamp.core.store.settings import Settings


def line(chance):
    when = iso_utc(NOW - chance.randrange(-500, 10**6))
    return f"## {when} — COHERENT (0.50){chance.choice(['', ' — café', ' — b'])}\n".encode()


def test_after_any_change_the_summary_is_that_of_the_whole_file(workspace):
    chance, file, summary, resumed = random.Random(1), workspace.journal, None, 0
    file.parent.mkdir()
    changes = [
        *[lambda old: old + line(chance)] * 12,
        lambda old: old + line(chance)[: chance.randrange(1, 45)],
        lambda old: old.partition(b"\n")[2] + line(chance) * 2,
        lambda old: old[:-9] + old[-9:].upper(),
        lambda old: old + b"<<<<<<< ours\n" + (twin := line(chance)) + b"=======\n" + twin + b">>>>>>> b\n",
        lambda old: b"",
    ]
    for _ in range(400):
        file.write_bytes(chance.choice(changes)(file.read_bytes() if file.exists() else b""))
        if chance.random() < 0.02:
            file.unlink()
        resumed += bool(summary and summary.bookmark)
        summary = summarise_journal(workspace, NOW, summary)
        assert summary == summarise_journal(workspace, NOW)
    assert resumed > 100


def test_a_new_pulse_costs_the_tray_only_its_own_line_and_a_loss_is_still_seen(
    folders, workspace, monkeypatch
):
    watcher = LossWatcher(folders, workspace, remembers=True)
    for number in range(3):
        log_pulse(folders, workspace, f"old {number}", Settings(), NOW + number)
    summary = summarise_journal(workspace, NOW)
    assert watcher.poll(NOW) == ()
    log_pulse(folders, workspace, "new", Settings(), NOW + 9)

    read, blocks = [], journal._text_blocks
    monkeypatch.setattr(journal, "_text_blocks", lambda text: (read.append(b) or b for b in blocks(text)))
    assert summarise_journal(workspace, NOW, summary).last_note.note == "new"
    assert watcher.poll(NOW) == ()
    assert ["old" in block for block in read] == [False, False]

    kept = workspace.journal.read_bytes()
    log_pulse(folders, workspace, "overwritten", Settings(), NOW + 20)
    workspace.journal.write_bytes(kept + b"An editor saved its older text with this line.\n")
    assert [copy.pulse.note for copy in watcher.poll(NOW)] == ["overwritten"]
