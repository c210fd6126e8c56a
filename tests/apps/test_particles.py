"""The Bevy example, and the manual's program for each framework."""

import numpy as np
import pytest
from window import DISPLAYS, Point, Shot, window_of

# The ends and the middle of Matplotlib's viridis.
PURPLE, TEAL, YELLOW = (68, 1, 84), (33, 145, 140), (253, 231, 37)


def has(shot: Shot, colour: tuple[int, int, int]) -> Shot:
    return (np.abs(shot - colour).max(axis=2) <= 4).astype(np.int32)


def streaks(shot: Shot) -> Shot:
    """1 where there is more blue than viridis ever has."""
    return (shot[..., 2] > 155).astype(np.int32)


def has_hill(shot: Shot, at: Point) -> bool:
    rows, columns = np.nonzero(has(shot, YELLOW))
    return len(rows) > 100 and bool(np.hypot(columns.mean() - at[0], rows.mean() - at[1]) < 40)


@pytest.mark.parametrize("display", DISPLAYS)
def test_the_particles_move_over_a_backdrop_that_follows_the_pointer(display: str) -> None:
    with window_of(display, "particles") as window:
        first = window.see("streaks", lambda shot: 0.02 < streaks(shot).mean() < 0.5)
        assert streaks(first).reshape(4, 150, 4, 240).mean(axis=(1, 3)).min() > 0.005
        window.see("movement", lambda shot: (
            (streaks(shot) & streaks(first)).sum() < streaks(shot).sum() / 2
        ))  # fmt: skip
        for at in [(200, 150), (750, 420)]:
            window.do("mousemove", *at)
            shot = window.see("a hill under the pointer", lambda shot, at=at: has_hill(shot, at))
            assert has(shot, TEAL).any()
        window.quit()


@pytest.mark.parametrize("display", DISPLAYS)
@pytest.mark.parametrize("framework", ["eframe", "bevy"])
def test_the_manuals_program_shows_moving_waves(framework: str, display: str) -> None:
    def has_waves(shot: Shot) -> bool:
        return all(has(shot, colour).sum() > 100 for colour in [PURPLE, TEAL, YELLOW])

    with window_of(display, f"manual_{framework}") as window:
        first = window.see("waves", has_waves)
        window.see("movement", lambda shot: (has(shot, YELLOW) & has(first, PURPLE)).any())
