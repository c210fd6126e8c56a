"""`python -m wgarray` checks this machine's GPU, and prints a report."""

import signal
import sys

from . import _core

if __name__ == "__main__":
    # The test is one long call, during which Python would not handle Ctrl-C.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(0 if _core.selftest() else 1)
