"""Scores the forecast on short histories and worn packs, beside two baselines: forecast_pieces.py LOG.csv...

Each log is cut into three-day pieces, which are replayed from an empty memory and weigh the same.
A knee makes the gauge fall two to three times as fast below 20%. Few real discharges get that far,
so "run down" first lowers each long one until it ends at 4%. Without a knee that is a control:
it shows what it costs to look for one.
"""

import sys
from itertools import groupby
from pathlib import Path

from forecast_scoring import Log, blend, figures, instantaneous, points, runs_of

from tidelamp.core.features.battery.logs.rows import read_log

PIECE_SECONDS = 3 * 86400
KNEE_PERCENT, KNEE_SPEEDS = 20, (2, 2.5, 3)
LAST_PERCENT = 4
CONTROL = "run down"
AIM = 0.9  # of the better baseline's median


def pieces(samples):
    days = groupby(samples, lambda sample: (sample.time - samples[0].time) // PIECE_SECONDS)
    return [list(piece) for _, piece in days]


def each_discharge(samples, change):
    changed = {id(old): new for run in runs_of(samples) for old, new in zip(run, change(run), strict=True)}
    return [changed.get(id(sample), sample) for sample in samples]


def run_down(run):
    fall = max(0, min(sample.percent for sample in run) - LAST_PERCENT) if points(run) >= 15 else 0
    return [sample._replace(percent=sample.percent - fall) for sample in run]


def knee(speed):
    """The points below the knee hold less, so at the same power they take less time."""

    def change(run):
        start = next((sample.time for sample in run if sample.percent <= KNEE_PERCENT), run[-1].time)
        return [s._replace(time=min(s.time, start + round((s.time - start) / speed))) for s in run]

    return change


def trials(samples):
    plain = pieces(samples)

    def worn(parts):
        return [each_discharge(part, knee(KNEE_SPEEDS[n % len(KNEE_SPEEDS)])) for n, part in enumerate(parts)]

    lowered = [each_discharge(piece, run_down) for piece in plain]
    made = {"as recorded": plain, "knee": worn(plain), CONTROL: lowered, "run down, knee": worn(lowered)}
    return {name: [log for log in map(Log, parts) if log.queries] for name, parts in made.items()}


def answers(logs):
    return [(log.asked(instantaneous), log.asked(blend), log.replayed()) for log in logs]


def show(name, answered):
    """Returns whether the aim is met."""
    scores = [figures(logs) for logs in zip(*answered, strict=True)]
    *baselines, own = (score["median %"] for score in scores)
    cells = "".join(f"{score['median %']:9.1f}{score['p90 %']:6.1f}" for score in scores)
    print(f"{name:30}{len(answered):6}{cells}{own / min(baselines):8.2f}{scores[-1]['in range %']:9.0f}%")
    return own <= AIM * min(baselines)


def main(paths):
    print(
        f"{'median and p90 error, %':30}pieces  instantaneous          blend       tidelamp   ratio  in range"
    )
    pooled = {}
    for path in paths:
        for name, logs in trials([row.sample for row in read_log(path) if row.sample]).items():
            if answered := answers(logs):
                show(f"{path.stem}: {name}", answered)
                pooled.setdefault(name, []).extend(answered)
    missed = [
        name for name, answered in pooled.items() if not show(f"all: {name}", answered) and name != CONTROL
    ]
    return f"not a tenth under both baselines: {'; '.join(missed)}" if missed else None


if __name__ == "__main__":
    sys.exit(main([Path(name) for name in sys.argv[1:]] or sys.exit(__doc__)))
