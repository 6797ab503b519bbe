import gzip
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plusphase import PlusphaseError, Project, Simulation
from plusphase.files.weights.weight_set import Connections, LayerWeights, WeightSet
from plusphase.files.weights.weights_file import read_weights, write_weights
from tests.support.example_files import GO_WEIGHTS, PDP_WEIGHTS, seeded, tagged_weights

FORMS = {
    "text": tagged_weights(),
    "text with scales": tagged_weights(scales=True),
    "text from Windows": tagged_weights().replace(b"\n", b"\r\n"),
    "binary": tagged_weights(binary=True),
    "binary with scales": tagged_weights(binary=True, scales=True),
    "Go": GO_WEIGHTS,
    "PDP++": PDP_WEIGHTS,
}
singles = st.floats(width=32, allow_nan=False, allow_infinity=False)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_weights(form, pack):
    first, second = read_weights(pack(FORMS[form]), "any.name").layers
    assert (first.name, first.incoming, second.name) == ("In", [], "Out")
    (connections,) = second.incoming
    assert connections.senders.tolist() == [0, 1]
    assert connections.receivers.tolist() == [0, 0]
    assert connections.values.tolist() == [0.5, 0.75]
    assert second.biases is None if form == "Go" else second.biases.tolist() == [0.25]


def test_binary_weights_may_look_like_tags():
    (awkward,) = struct.unpack("<f", b"\n</>")
    weights = read_weights(tagged_weights(binary=True, weights=(awkward, 1)), "w")
    assert weights.layers[1].incoming[0].values.tolist() == [awkward, 1]


@seeded
@given(
    st.lists(singles, min_size=3, max_size=3),
    st.dictionaries(st.tuples(st.integers(0, 2), st.integers(0, 5)), singles),
    st.sampled_from(["w.wts", "w.wts.gz"]),
)
def test_weights_come_back_bit_for_bit(biases, links, name):
    ends = np.array(list(links), np.int32).reshape(-1, 2)
    sent = Connections("Wejście 1", ends[:, 1], ends[:, 0], np.float32(list(links.values())))
    content = write_weights(
        WeightSet([LayerWeights("Ä", np.float32(biases), [sent])], "n", 7), name
    )
    weights = read_weights(content, name)
    (layer,) = weights.layers
    (got,) = layer.incoming
    assert (weights.network, weights.epoch, layer.name, got.sender) == ("n", 7, "Ä", "Wejście 1")
    assert layer.biases.tobytes() == np.float32(biases).tobytes()
    assert list(zip(got.receivers, got.senders, strict=True)) == sorted(links)
    assert got.values.tobytes() == np.float32([links[end] for end in sorted(links)]).tobytes()
    assert write_weights(weights, name) == content


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (tagged_weights(weights=(np.nan, 1)), "not a finite number"),
        (tagged_weights(binary=True, weights=(np.inf, 1)), "not a finite number"),
        (tagged_weights(weights=(1e300, 1)), "not a finite number"),
        (GO_WEIGHTS.replace(b"0.75", b"NaN"), "not a finite number"),
        (PDP_WEIGHTS.replace(b"0.25", b"nan"), "not a finite number"),
        (GO_WEIGHTS.replace(b"[0, 1]", b"[0, 1e12]"), "no unit's number"),
        (tagged_weights().replace(b"<Cn 2>", b"<Cn 999999999>"), "line 26: 999,999,999"),
        (tagged_weights().replace(b"0.75", b"0,75"), "layer Out.*not numbers"),
        (tagged_weights()[:-20], "cut short"),
        (b"name,value\n", "not a weights file"),
    ],
)
def test_bad_weights_are_refused_with_their_cause(content, cause):
    with pytest.raises(PlusphaseError, match=f"^w.wts: .*{cause}"):
        read_weights(content, "w.wts")


def test_the_two_faces_files_agree_on_every_connection(samples):
    sizes = {"Input": 256, "Emotion": 2, "Gender": 2, "Identity": 10}
    pairs = [pair for name in list(sizes)[1:] for pair in (("Input", name), (name, "Input"))]
    layers = {name: {"size": size} for name, size in sizes.items()}
    layers["Input"]["role"] = "target"
    data = {
        "format": 1,
        "layers": layers,
        "projections": {f"{a}_{b}": {"from": a, "to": b} for a, b in pairs},
        "environments": {"e": {"kind": "patterns", "events": {"blank": {"Input": [0] * 256}}}},
    }

    def loaded(file):
        sim = Simulation(Project("faces", data)).load_weights(samples / "weights" / file)
        return np.concatenate([c.values for each in sim.weight_set().layers for c in each.incoming])

    text, go = loaded("emergent_faces.wts"), loaded("go_faces.wts")
    assert len(text) == 7168
    assert text.std() > 0.1
    # 5e-5 is the rounding of Go's four digits; the rest is that of float32.
    np.testing.assert_allclose(text, go, atol=5e-5 + 1e-6, rtol=0)
