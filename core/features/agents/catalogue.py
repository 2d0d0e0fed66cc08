"""Moved."""

from ...agents.adapter import agent_title as agent_title  # SHIM
from .connect.targets import TARGETS as TARGETS  # SHIM
from .connect.targets import TITLES as TITLES  # SHIM
from .connect.targets import installed_agents as installed_agents  # SHIM
