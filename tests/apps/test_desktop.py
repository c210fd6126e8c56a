"""The eframe example."""

import re

import numpy as np
import pytest
from window import DISPLAYS, Shot, Window, window_of

LEFT, RIGHT = 1, 3


def painted(shot: Shot) -> Shot:
    """1 where there is a pattern. The background is dark, and egui's panels are grey."""
    return ((shot[..., 1] > 80) & (np.ptp(shot, axis=2) > 30)).astype(np.int32)


def field(shot: Shot) -> Shot:
    """The pixels between the panels."""
    return shot[30:-50]


def coverage(shot: Shot) -> float:
    return float(painted(field(shot)).mean())


def await_status(window: Window, pattern: str) -> None:
    window.wait_for(f"the status {pattern}", lambda: re.search(pattern, window.last_line()))


@pytest.mark.parametrize("display", DISPLAYS)
def test_the_simulation_is_drawn_and_obeys_the_mouse_and_the_keyboard(display: str) -> None:
    with window_of(display, "desktop", "--log") as window:
        # The pointer rests on a panel, since Weston draws it.
        window.do("mousemove", 900, 2)
        first = window.see("specks", lambda shot: 0.005 < coverage(shot) < 0.5)
        window.see("growth", lambda shot: coverage(shot) > 1.3 * coverage(first))
        await_status(window, r"coral +steps +8 +frame +[\d.]+ ms +GPU +[\d.]+ ms")

        window.do("key", "3", "Up")
        await_status(window, "maze +steps +16")
        window.do("key", "space")
        await_status(window, "maze +steps +0")
        # A status is printed before its frame is shown, so the shots wait for a later one.
        window.do("key", "2")
        await_status(window, "mitosis")
        window.do("key", "4")
        await_status(window, "holes")
        paused = window.screenshot()
        window.drag(LEFT, (20, 10), (20, 10))
        await_status(window, "coral")
        window.do("mousemove", 900, 2)
        window.see("a later frame of the same pattern", lambda shot: (
            (shot != paused).any() and (field(shot) == field(paused)).all()
        ))  # fmt: skip

        window.do("key", "c")
        window.see("an empty field", lambda shot: coverage(shot) == 0)
        window.drag(LEFT, (700, 150), (700, 150))
        dot = window.see("a dot", lambda shot: painted(shot)[147, 697])
        assert coverage(dot) < 0.002, "a click paints only under the pointer"
        window.drag(LEFT, (100, 200), (500, 400))
        window.see("a line", lambda shot: painted(shot)[[300, 397], [300, 497]].all())
        window.drag(RIGHT, (300, 300), (300, 300))
        window.see("a gap", lambda shot: painted(shot)[[297, 250], [297, 200]].tolist() == [0, 1])

        # Under Wayland these would reach only Weston's own window.
        if display == "x11":
            window.resize(1, 1)
            window.resize(1000, 700)
            window.hide_and_show()
        window.do("key", "r")
        reset = window.see("specks at the new edge", lambda shot: coverage(shot[-150:]) > 0.005)
        window.do("key", "space")
        window.see("growth after the pause", lambda shot: coverage(shot) > 1.3 * coverage(reset))
        window.quit()
