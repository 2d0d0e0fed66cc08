"""Released packages as real code to measure on. They are kept in `.cache/repeats`."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import zipfile
from pathlib import Path

CACHE = Path(__file__).resolve().parents[2] / ".cache" / "repeats"
TIDELAMP = Path(sysconfig.get_path("scripts")) / "tidelamp"


def unpack(package, folder, into):
    """`folder` of `name==version` from PyPI, or of `name@version` from npm, as `into/folder`."""
    kept = CACHE / package.replace("/", "-")
    if not any(kept.glob("*")):
        kept.mkdir(parents=True, exist_ok=True)
        pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary", ":all:"]
        command = pip if "==" in package else ["npm", "pack", "--ignore-scripts"]
        subprocess.run([*command, package], cwd=kept, check=True, capture_output=True)
    (archive,) = kept.iterdir()
    shutil.rmtree(into / folder, ignore_errors=True)
    if archive.suffix == ".whl":
        with zipfile.ZipFile(archive) as wheel:
            wheel.extractall(into, [name for name in wheel.namelist() if name.startswith(f"{folder}/")])
        return
    with tarfile.open(archive) as packed:
        members = (each.replace(name=each.name.partition("/")[2]) for each in packed.getmembers())
        packed.extractall(
            into, [each for each in members if each.name.startswith(f"{folder}/")], filter="data"
        )


def git(folder, *arguments):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    done = subprocess.run(
        ["git", *identity, *arguments], cwd=folder, check=True, capture_output=True, text=True
    )
    return done.stdout


def commit(folder):
    git(folder, "init")
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--message", "Change")


def own_data(scratch):
    """With bytecode kept, as an installed copy has it."""
    homes = dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME", "HOME"), str(scratch / "home"))
    return (
        os.environ | homes | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(scratch / "bytecode")}
    )


def check(folder, scratch, *arguments):
    command = [TIDELAMP, "patterns", "check", folder, "--json", *arguments]
    done = subprocess.run(command, env=own_data(scratch), capture_output=True, text=True)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)["repeats"]
