"""Compiles main.rs, and fails unless each line with a comment gets an error that has the comment's words."""

import json
import subprocess
import sys
from pathlib import Path

source = Path(__file__).with_name("main.rs")
lines = enumerate(source.read_text().splitlines(), 1)
wanted = {number: line.split("; // ")[1] for number, line in lines if "; // " in line}

# With the features of `scripts/test`, the library that it built serves here too.
features = "_calls,ndarray,npy,safetensors"
build = f"cargo build --quiet --features {features} --test mistakes --message-format json".split()
records = map(
    json.loads, subprocess.run(build, capture_output=True, check=False).stdout.splitlines()
)
got = {}
for error in (record["message"] for record in records if record["reason"] == "compiler-message"):
    # The rendered error quotes the source, and so the comment.
    text = "\n".join(part["message"] for part in [error, *error["children"]])
    for span in error["spans"]:
        if error["level"] == "error" and span["is_primary"]:
            got.setdefault(span["line_start"], text)

faults = [
    number
    for number in sorted({*wanted, *got})
    if wanted.get(number, "\0") not in got.get(number, "")
]
for number in faults:
    print(f"{source}:{number}: wanted {wanted.get(number)!r}, but got {got.get(number)!r}")
print(f"{len(wanted)} mistakes, of which {len(faults)} are not explained")
sys.exit(bool(faults))
