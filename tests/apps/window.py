"""A program's window on a display of its own, used through the mouse, the keys and the pixels.

The screen is always Xvfb's. For Wayland, Weston is its only window, and the program sees only Weston.
"""

import os
import struct
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Rows, columns, and red, green and blue.
Shot = NDArray[np.int32]
Point = tuple[int, int]

DISPLAYS = ["x11", "wayland"]
WIDTH, HEIGHT = 960, 600
# Seconds. It is generous, for a busy machine: a step that passes never waits this long.
PATIENCE = 180


def wait_for(what: str, attempt: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not attempt():
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.2)


@contextmanager
def running(*command: str, **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """A process that does not outlive a failed test."""
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


class Window:
    def __init__(self, app: subprocess.Popen[bytes], folder: Path, x11: dict[str, str]) -> None:
        self.app, self.folder, self.x11 = app, folder, x11
        self.size = (WIDTH, HEIGHT)
        self.wait_for("a window", self.find)
        self.id = self.find()
        # There is no window manager to do this.
        self.do("windowmove", self.id, 0, 0, "windowfocus", self.id)

    def do(self, *words: object) -> None:
        subprocess.run(["xdotool", *map(str, words)], env=self.x11, check=True)

    def find(self) -> str:
        search = ["xdotool", "search", "--onlyvisible", "--class", "."]
        return subprocess.run(
            search, env=self.x11, capture_output=True, text=True, check=False
        ).stdout.strip()

    def drag(self, button: int, start: Point, end: Point) -> None:
        self.do("mousemove", *start, "mousedown", button, "mousemove", *end, "mouseup", button)

    def resize(self, width: int, height: int) -> None:
        self.do("windowsize", self.id, width, height)
        self.size = (width, height)

    def hide_and_show(self) -> None:
        for action in ["windowunmap", "windowmap", "windowfocus"]:
            self.do(action, "--sync", self.id)

    def last_line(self) -> str:
        """The last whole line that the program has printed."""
        return ["", *(self.folder / "output").read_text().split("\n")][-2]

    def screenshot(self) -> Shot:
        # Xvfb keeps its screen in the format of xwd, which ends with the pixels.
        data = (self.folder / "Xvfb_screen0").read_bytes()
        width, height = struct.unpack_from(">II", data, 16)
        bgrx = np.frombuffer(data[-4 * width * height :], np.uint8).reshape(height, width, 4)
        return bgrx[: self.size[1], : self.size[0], 2::-1].astype(np.int32)

    def wait_for(self, what: str, attempt: Callable[[], object]) -> None:
        def while_running() -> object:
            assert self.app.poll() is None, f"the program ended before {what}"
            return attempt()

        wait_for(what, while_running)

    def see(self, what: str, test: Callable[[Shot], object]) -> Shot:
        """The first screenshot that passes a test."""
        shot = self.screenshot()

        def attempt() -> object:
            shot[:] = self.screenshot()
            return test(shot)

        self.wait_for(what, attempt)
        return shot

    def quit(self) -> None:
        self.do("key", "q")
        assert self.app.wait(PATIENCE) == 0


@contextmanager
def window_of(display: str, program: str, *arguments: str) -> Iterator[Window]:
    """Runs a program of the folder that `scripts/apps` built."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        env = {name: value for name, value in os.environ.items() if not name.endswith("DISPLAY")}
        env |= {"XDG_RUNTIME_DIR": str(folder), "WINIT_X11_SCALE_FACTOR": "1"}

        # With `-displayfd` the server finds a free display, and prints its number once it listens.
        xvfb = "Xvfb -displayfd 1 -nolisten tcp -nocursor -noreset -screen 0 1024x768x24 -fbdir"
        server = stack.enter_context(running(*xvfb.split(), str(folder), stdout=subprocess.PIPE))
        assert server.stdout
        own = x11 = env | {"DISPLAY": f":{int(server.stdout.readline())}"}

        if display == "wayland":
            weston = "weston --no-config --backend=x11-backend.so --use-pixman --idle-time=0"
            weston += f" --shell=kiosk-shell.so --socket=wayland --width={WIDTH} --height={HEIGHT}"
            stack.enter_context(running(*weston.split(), env=x11))
            wait_for("Weston", (folder / "wayland").exists)
            own = env | {"WAYLAND_DISPLAY": "wayland"}

        path = str(Path(os.environ["APPS"], program))
        output = stack.enter_context((folder / "output").open("w"))
        app = stack.enter_context(running(path, *arguments, env=own, stdout=output))
        yield Window(app, folder, x11)
