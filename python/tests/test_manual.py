"""The Python in the manual runs. The blocks of one page are one program."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    "page", ["README.md", "docs/python.md", "docs/cupy.md", "docs/array-api.md"]
)
def test_the_code_runs(page):
    blocks = re.findall(
        r"^```python\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.MULTILINE | re.DOTALL
    )
    assert blocks
    # SciPy reads the variable when it is imported, so the page needs a process of its own.
    environment = {**os.environ, "SCIPY_ARRAY_API": "1"}
    subprocess.run([sys.executable, "-c", "\n".join(blocks)], env=environment, check=True)
