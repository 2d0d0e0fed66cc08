"""Judging a forecaster against what a recorded log says really happened.

A discharge counts when it lasts 45 minutes and loses 15 points with no gap over 15 minutes. It is queried
every 5 minutes while 10 points remain to be lost. The truth is the time that it took to reach its last
percent, extended in a straight line to 0. Every log weighs the same.
"""

import math
from bisect import bisect_right
from itertools import pairwise
from typing import NamedTuple

from tidelamp.core.features.battery.forecast.forecaster import Forecaster
from tidelamp.core.features.battery.reading import State

GAP_SECONDS = 15 * 60


class Query(NamedTuple):
    run: int
    seen: int  # how many of the run's samples had been taken
    minute: float
    truth: float
    answer: float | None = None
    in_range: bool | None = None


def runs_of(samples, states=(State.DISCHARGING,)):
    runs, last = [], None
    for sample in samples:
        if sample.state in states:
            if last and last.state in states and 0 <= sample.time - last.time <= GAP_SECONDS:
                runs[-1].append(sample)
            else:
                runs.append([sample])
        last = sample
    return runs


def minutes(run):
    return (run[-1].time - run[0].time) / 60


def points(run):
    return run[0].percent - run[-1].percent


class Log:
    def __init__(self, samples):
        self.samples = samples
        self.runs = runs_of(samples)
        self.queries = [query for number, run in enumerate(self.runs) for query in _queries(number, run)]

    def asked(self, baseline):
        return [
            q._replace(answer=baseline(self.runs[q.run][: q.seen], self.runs[: q.run])) for q in self.queries
        ]

    def replayed(self, fed=None):
        """Tidelamp's answers, when it is fed the log or a respelling of it."""
        forecaster = Forecaster()
        forecasts = {(s.time, s.state): forecaster.observe(s) for s in fed or self.samples}
        answered = []
        for query in self.queries:
            sample = self.runs[query.run][query.seen - 1]
            forecast = forecasts[sample.time, sample.state]
            in_range = forecast.minutes_left and forecast.minutes_low <= query.truth <= forecast.minutes_high
            answered.append(query._replace(answer=forecast.minutes_left, in_range=in_range))
        return answered


def _queries(number, run):
    if minutes(run) < 45 or points(run) < 15:
        return
    times, final = [sample.time for sample in run], run[-1].percent
    for age in range(5, int(minutes(run)), 5):
        now = run[0].time + 60 * age
        seen = bisect_right(times, now)
        percent = run[seen - 1].percent
        if percent - final < 10:
            return
        reached = next(sample.time for sample in run[seen:] if sample.percent <= final)
        yield Query(number, seen, now / 60, (reached - now) / 60 * percent / (percent - final))


def instantaneous(seen, _earlier):
    """Energy over present draw, else the last step down: what most tray tools show."""
    last = seen[-1]
    if last.watts and last.full_wh:
        return last.percent / 100 * last.full_wh / last.watts * 60
    edges = [seen[0], *(b for a, b in pairwise(seen) if a.percent != b.percent)][-2:]
    return _left(last, points(edges), minutes(edges))


def blend(seen, earlier):
    """This discharge's rate, fading with a one-hour half-life, plus 15 minutes at the usual rate."""
    usual = [run for run in earlier if minutes(run) >= 15 and points(run) >= 3][-20:]
    spent = 15 if usual else 0
    lost = 15 * sum(map(points, usual)) / sum(map(minutes, usual)) if usual else 0
    for pair in pairwise(seen):
        weight = 0.5 ** ((seen[-1].time - (pair[0].time + pair[1].time) / 2) / 3600)
        lost += weight * points(pair)
        spent += weight * minutes(pair)
    return _left(seen[-1], lost, spent)


def _left(sample, lost, spent):
    return sample.percent * spent / lost if lost > 0 and spent > 0 else None


def quantile(groups, share):
    groups = [group for group in groups if group]
    total = 0
    for value, weight in sorted((v, 1 / len(group) / len(groups)) for group in groups for v in group):
        total += weight
        if total >= share - 1e-9:
            return value
    return math.nan


def figures(logs):
    """`logs` holds each log's answered queries."""
    answered = [[query for query in log if query.answer] for log in logs]
    errors = [[100 * abs(q.answer / q.truth - 1) for q in log] for log in answered]
    moves = [
        [abs(b.minute + b.answer - a.minute - a.answer) for a, b in pairwise(log) if a.run == b.run]
        for log in answered
    ]
    in_range = [sum(bool(q.in_range) for q in log) / len(log) for log in answered]
    return {
        "median %": quantile(errors, 0.5),
        "p90 %": quantile(errors, 0.9),
        "moves min": quantile(moves, 0.5),
        "miss <90min": quantile(
            [[abs(q.answer - q.truth) for q in log if q.truth <= 90] for log in answered], 0.5
        ),
        "answered %": 100 * sum(len(a) / len(log) for a, log in zip(answered, logs, strict=True)) / len(logs),
        "in range %": 100 * sum(in_range) / len(logs) or math.nan,
    }
