"""The loader takes an empty or relative entry of a run path to start from the current folder."""

import os
import re
import subprocess
from pathlib import Path

BUILD = Path(os.environ["GPUPROC_BUILD"])


def test_nothing_built_looks_for_libraries_in_the_current_folder():
    entries = {}
    for file in [*BUILD.glob("bin/*"), *BUILD.glob("lib/*.so")]:
        dynamic = subprocess.check_output(["readelf", "--dynamic", file], text=True)
        for path in re.findall(r"\((?:RPATH|RUNPATH)\).*\[(.*)\]", dynamic):
            entries[file.name] = path.split(":")
    assert "gpuproc" in entries
    assert {name: path for name, path in entries.items() if not all(e.startswith(("/", "$ORIGIN")) for e in path)} == {}
