"""The build backend: setuptools, except that a wheel never picks up files from an earlier build.

Setuptools packs whatever lies in build/lib, so `git pull && pipx install --force .` would install
modules that have since been deleted or renamed.
"""

# pyright: basic

import shutil
from typing import Any

from setuptools import build_meta


def build_wheel(*arguments: Any, **options: Any) -> str:
    shutil.rmtree("build/lib", ignore_errors=True)
    return build_meta.build_wheel(*arguments, **options)


def __getattr__(hook: str) -> Any:
    return getattr(build_meta, hook)
