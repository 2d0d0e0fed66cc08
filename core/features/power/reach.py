"""Moved to `goal`."""

from .goal import judge_reach as judge_reach  # SHIM
from .goal import parse_until as parse_until  # SHIM
from .goal import verdict_in_words as verdict_in_words  # SHIM
