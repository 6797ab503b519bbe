import io

import numpy as np
import pytest
from PIL import Image

from plusphase import PlusphaseError, Project, open_project, save_project
from plusphase.editing.editable_table import scene_of
from plusphase.editing.pictures import add_picture, remove_picture
from plusphase.editing.starters import sample_of
from plusphase.environments import filters
from plusphase.environments.retina import Photograph, Placement, Strokes
from plusphase.environments.rules import source_of
from plusphase.environments.stimuli import Stimulus

BAR = [[0.2, 0.5], [0.8, 0.5]]


def png(pixels, form="PNG"):
    Image.fromarray(np.asarray(pixels, np.uint8)).save(file := io.BytesIO(), form)
    return file.getvalue()


def seeing(files=(), **keys):
    pictures = {"flat": {"strokes": [BAR]}, "upright": {"strokes": [[p[::-1] for p in BAR]]}}
    data = {
        "format": 1,
        "algorithm": "backprop",
        "layers": {
            "Eye": {"size": [20, 20], "role": "input"},
            "Out": {"size": 2, "role": "target", "units": ["flat", "upright"]},
        },
        "projections": {"Up": {"from": "Eye", "to": "Out"}},
        "environments": {"Seen": {"kind": "pictures", "pictures": pictures, "pen": 0.1} | keys},
    }
    return Project("seeing", data, dict(files))


def centres(sheets):
    steps = np.arange(sheets.shape[1]) - (sheets.shape[1] - 1) / 2
    return np.stack([sheets.sum(axis=1) @ steps, sheets.sum(axis=2) @ steps], 1) / sheets.sum(
        axis=(1, 2)
    ).reshape(-1, 1)


def test_a_figure_moves_grows_and_turns_anticlockwise():
    dot = Strokes([np.array([[0.75, 0.5]])], 20, 0.15)
    placed = Placement(
        right=[0, 1, 0, 0], up=[0, -2, 0, 0], scale=[1, 1, 1.4, 1], turn=[0, 0, 0, 90]
    )
    seen = dot.seen((20, 20), placed)
    assert centres(seen) == pytest.approx(np.array([[5, 0], [6, -2], [7, 0], [0, 5]]), abs=0.05)
    assert seen[2].sum() / seen[0].sum() == pytest.approx(1.4**2, rel=0.1)


def test_a_photograph_keeps_its_pixels_and_averages_what_is_too_fine():
    pixels = np.random.default_rng(0).integers(256, size=(6, 8))
    assert Photograph(pixels, 1).seen((8, 6))[0] == pytest.approx(pixels / 255)
    chequers = np.indices((80, 80)).sum(axis=0) % 2 * 255
    assert Photograph(chequers, 4).seen((9, 9), Placement(turn=20)) == pytest.approx(0.5)


def test_each_epoch_places_the_pictures_afresh_within_their_limits():
    project = seeing(events=101, shift=0.1, target="Out")
    source, rng = source_of(scene_of(project), "Seen"), np.random.default_rng(0)
    first, second = source(1, rng), source(2, rng)
    assert sorted(first.pattern("Out").sum(axis=0)) == [50, 51]
    assert [["flat", "upright"][i] for i in first.pattern("Out").argmax(axis=1)] == first.names
    assert 1.8 < abs(centres(first.pattern("Eye").reshape(-1, 20, 20))).max() <= 2.01
    assert not np.array_equal(first.patterns, second.patterns)
    assert np.array_equal(first.patterns, source(1, np.random.default_rng(0)).patterns)


def test_a_file_stands_upright_and_patches_come_from_all_over_it():
    ramp = np.linspace(255, 0, 200)[:, None].repeat(200, axis=1)  # light at the top
    keys = {"files": {"a.png": png(ramp)}, "pictures": {"a": {"file": "a.png"}}}
    whole = sample_of(seeing(**keys), "Seen").pattern("Eye").reshape(20, 20)
    assert whole[-1].min() > 0.95 > 0.05 > whole[0].max()
    patches = sample_of(seeing(**keys, patch=0.1, events=200), "Seen").pattern("Eye")
    assert np.ptp(patches, axis=1) == pytest.approx(0.095, abs=0.01)
    assert np.ptp(patches.mean(axis=1)) > 0.8


def test_like_takes_the_keys_that_it_lacks():
    more = {"kind": "pictures", "like": "Seen", "without": ["flat"]}
    project = seeing(events=4).edit({"environments.More": more})
    assert sample_of(project, "More").names == ["upright"] * 4


def test_centre_and_surround_answer_to_contrast_alone():
    edge = Stimulus(shape="edge").image((18, 18)).reshape(18, 18)  # light above
    on, off = filters.centre_surround(
        np.stack([edge, 0.3 + edge / 5, edge * 0 + 1]), (12, 12), 7, 1
    )
    assert np.array([on[:2, 6], off[:2, 5]]) == pytest.approx(1, abs=1e-5)
    assert not (on * off).any()
    assert max(on[2].max(), off[2].max(), on[0, :6].max(), on[0, 10:].max()) < 1e-3


@pytest.mark.parametrize("column", range(4))
def test_a_line_drives_the_units_of_its_own_orientation(column):
    line = Strokes([np.array(BAR)], 40, 0.04).seen((40, 40), Placement(turn=45 * column))
    pools = filters.oriented(line, (10, 10), 6, 2)[0].reshape(10, 5, 10, 4)
    assert pools.sum(axis=(0, 2))[[0, 3, 4]].argmax(axis=1).tolist() == [column] * 3
    ends = centres(pools[:, 1:3, :, column].swapaxes(0, 1))
    assert (ends @ filters.ALONG[column] * [1, -1] > 2).all()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"only": ["flap"]}, "picture.*flap"),
        ({"without": ["flat", "upright"]}, "none to show"),
        ({"like": "Seen"}, "like: Seen should be another"),
        ({"filter": "oriented", "filtered": ["Out"]}, "pools of 4 units across and 5 up"),
        ({"filter": "centre_surround"}, "two layers of one size"),
        ({"target": "Out", "pictures": {"ring": {"strokes": [BAR]}}}, "unit of Out.*ring"),
        ({"pictures": {"a": {}}}, "one of file, strokes and stimulus"),
        ({"files": {"a.png": b"no"}, "pictures": {"a": {"file": "a.png"}}}, "a.png.*damaged"),
        ({"events": 1_000_000}, "over the limit"),
    ],
)
def test_mistakes_are_named(keys, message):
    with pytest.raises(PlusphaseError, match=f"environments.Seen.*{message}"):
        sample_of(seeing(**keys), "Seen")


def test_an_added_photograph_is_saved_small_and_grey_and_can_be_removed(tmp_path):
    photo = png(np.full((1500, 2048, 3), (200, 100, 0)), "JPEG")
    added = add_picture(seeing(target="Out"), "Seen", "My dog.v2", photo, "flat")
    save_project(added, tmp_path / "seeing.proj")
    with Image.open(tmp_path / "My dog v2.png") as kept:
        assert (kept.mode, kept.size) == ("L", (1024, 750))
    opened = open_project(tmp_path / "seeing.proj")
    assert sample_of(opened, "Seen").label("category") == ["flat", "upright", "flat"]
    assert not remove_picture(opened, "Seen", "My dog v2").files
