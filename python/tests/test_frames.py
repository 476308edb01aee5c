"""The motion pass after `place`, and frames that are drawn in the background."""
import threading

import numpy as np
import pytest

import gesso

ENGINES = ["clay", "workbench", "eevee", "tracer"]
LONG = {"render.samples": 256}  # A realtime engine takes 16 rounds for these.


def at(x, y):
    return [[1, 0, 0, x], [0, 1, 0, y], [0, 0, 1, 0]]


def motion_at_centre(renderer, frame):
    return renderer.render(frame)["motion"][32, 64]


@pytest.mark.parametrize("engine", ["clay", "tracer"])
def test_the_motion_pass_follows_place_through_consecutive_frames(cards, settings, engine):
    """A metre is 32 pixels, and the pass has y down."""
    with gesso.Renderer(cards, settings | {"render.passes": ["motion"]}, engine=engine) as renderer:
        renderer.place("left", at(-0.25, -0.125))
        assert motion_at_centre(renderer, 1) == pytest.approx([0, 0, 0, 0], abs=0.01)
        renderer.place("left", at(0, 0))
        for _ in range(2):
            assert motion_at_centre(renderer, 2) == pytest.approx([8, -4, -8, 4], abs=0.01)
        renderer.place("left", at(0.125, 0))
        assert motion_at_centre(renderer, 9) == pytest.approx([0, 0, 0, 0], abs=0.01)


def test_the_motion_pass_follows_keys_in_a_single_frame(cards, settings):
    with gesso.Renderer(cards, settings | {"render.passes": ["motion"]}, engine="clay") as renderer:
        for frame, x in (7, 1), (1, -0.5), (5, 0):
            renderer.place("left", at(x, 0), frame)
        assert motion_at_centre(renderer, 5) == pytest.approx([32 * 1 / 2, 0, -32 * 0.5 / 4, 0], abs=0.01)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_background_frame_is_the_same_picture(cards, settings, engine):
    with gesso.Renderer(cards, settings | {"render.samples": 32}, engine=engine) as renderer:
        renderer.start()
        with pytest.raises(gesso.Error, match="must be finished first"):
            renderer.set("render.samples", 1)
        picture = renderer.finish()
        assert renderer.poll().done
        assert np.array_equal(picture.color, renderer.render().color)
        with pytest.raises(gesso.Error, match="no frame has been started"):
            renderer.finish()


@pytest.mark.parametrize("engine", ENGINES)
def test_a_cancelled_frame_has_the_picture_so_far(cards, settings, engine):
    with gesso.Renderer(cards, settings | LONG, engine=engine) as renderer:
        renderer.start()
        progress = renderer.poll()
        while progress.picture is None and not progress.done:
            progress = renderer.poll(0.01)
        renderer.cancel()
        assert 0 < progress.samples < LONG["render.samples"]
        for picture in progress.picture, renderer.finish():
            assert picture.color[32, 48, 3] == pytest.approx(1, abs=0.01)
            assert picture.color[32, 8, 3] == 0
        renderer.set("render.samples", 16)
        assert renderer.render().color[:, :, 3].sum() == pytest.approx(1.5 * 32 * 32, rel=0.01)


def test_cancel_does_not_wait_for_a_thread_that_is_in_another_call(cards, settings):
    with gesso.Renderer(cards, settings | LONG, engine="clay") as renderer:
        renderer.start()
        canceller = threading.Thread(target=renderer.cancel)
        with renderer._context.lock:  # As `finish` holds it.
            canceller.start()
            canceller.join(60)
            assert not canceller.is_alive()
        assert renderer.finish().shape == (64, 128)


def test_closing_a_renderer_ends_its_frame(cards, settings):
    renderer = gesso.Renderer(cards, settings | LONG, engine="clay")
    renderer.start()
    renderer.close()
    with pytest.raises(gesso.Error, match="closed"):
        renderer.cancel()
