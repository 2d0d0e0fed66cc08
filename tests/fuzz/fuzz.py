"""Runs one target under atheris: `fuzz.py TARGET [libFuzzer's flags]`. With no target it lists them."""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["tidelamp"], enable_loader_override=False):
    from support.fuzz_targets import SEEDS


def main():
    targets = {target.__name__: target for target in SEEDS}
    if len(sys.argv) < 2:
        print(*targets)
        return
    target = targets[sys.argv[1]]
    corpus = Path("build/fuzz", target.__name__)
    corpus.mkdir(parents=True, exist_ok=True)
    for encoding in ("utf-8", "utf-16"):
        (corpus / encoding).write_bytes(SEEDS[target].encode(encoding))

    def run_one(raw):
        with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
            target(raw, Path(scratch))

    atheris.Setup([sys.argv[0], str(corpus), f"-artifact_prefix={corpus}-", *sys.argv[2:]], run_one)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
