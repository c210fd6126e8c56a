"""Runs the eframe example for ten minutes, and fails if its memory grows after the first one."""

import re
import time
from pathlib import Path

from window import window_of

MINUTES = 10
# What the allocator may add to the resident memory, in KiB. A leak of 100 bytes a frame is more.
SLACK = 1024


def main() -> None:
    readings = []
    with window_of("x11", "desktop", "--log") as window:
        window.resize(240, 200)
        window.wait_for("a frame", window.last_line)
        for minute in range(1, MINUTES + 1):
            time.sleep(60)
            status = Path(f"/proc/{window.app.pid}/status").read_text()
            resident, line = int(re.findall(r"VmRSS:\s+(\d+)", status)[0]), window.last_line()
            print(f"minute {minute:2}  resident {resident} KiB  {line}", flush=True)
            readings.append((resident, line.partition("kernels")[2]))
        window.quit()
    residents, stats = zip(*readings, strict=True)
    assert len(set(stats)) == 1, "the device's counts changed"
    assert max(residents) - residents[0] <= SLACK, "the resident memory grew"


if __name__ == "__main__":
    main()
