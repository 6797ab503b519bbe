"""Weights files: any of emergent's and PDP++'s in, emergent's text format out."""

import gzip
import io
from collections.abc import Iterator

import numpy as np

from plusphase.errors import PlusphaseError
from plusphase.files.disk import unpacked
from plusphase.files.weights.appendix import appendix_text, split_appendix, with_appendix
from plusphase.files.weights.emergent import read_emergent_weights
from plusphase.files.weights.go_emergent import read_go_weights
from plusphase.files.weights.pdp import read_pdp_weights
from plusphase.files.weights.weight_set import LayerWeights, WeightSet

READERS = {b"<": read_emergent_weights, b"{": read_go_weights, b"#": read_pdp_weights}


def read_weights(content: bytes, name: str) -> WeightSet:
    """The weights in a file of any known format, plain or gzipped."""
    content = unpacked(content, name).removeprefix(b"\xef\xbb\xbf")
    reader = READERS.get(content[:1000].lstrip()[:1])
    try:
        if reader is None:
            raise PlusphaseError("this is not a weights file of plusphase, emergent or PDP++.")
        body, appendix = split_appendix(content)
        weights = with_appendix(reader(body), appendix)
        if not weights.layers:
            raise PlusphaseError("it holds the weights of no layer.")
    except PlusphaseError as error:
        raise PlusphaseError(f"{name}: {error}") from None
    return weights


def write_weights(weights: WeightSet, name: str) -> bytes:
    """emergent's text format, gzipped if `name` ends in .gz. Equal weights give equal bytes."""
    title = " ".join(weights.network.replace("<", " ").replace(">", " ").split())
    parts = [f"<Fmt TEXT>\n<Name {title}>\n<Epoch {weights.epoch}>\n".encode()]
    for layer in weights.layers:
        values = [each.values for each in (*layer.incoming, *layer.cut)]
        values += layer.learned.values()
        if not all(np.isfinite(each).all() for each in [*values, layer.biases] if each is not None):
            raise PlusphaseError(f"{name}: {layer.name} has weights that are not finite numbers.")
        parts.extend(_layer_text(layer))
    parts.extend(appendix_text(weights))
    if not name.casefold().endswith(".gz"):
        return b"".join(parts)
    packed = io.BytesIO()
    # Digits hardly pack better at higher levels, which take several times as long.
    with gzip.GzipFile(fileobj=packed, mode="wb", compresslevel=3, mtime=0) as file:
        file.write(b"".join(parts))
    return packed.getvalue()


def _layer_text(layer: LayerWeights) -> Iterator[bytes]:
    biases = layer.biases
    if biases is None:
        last = max((int(each.receivers.max(initial=-1)) for each in layer.incoming), default=-1)
        biases = np.zeros(last + 1, np.float32)
    groups = []
    for index, each in enumerate(layer.incoming):
        order = np.lexsort((each.senders, each.receivers))
        starts = np.searchsorted(each.receivers[order], np.arange(len(biases) + 1)).tolist()
        tag = f"<Cg {index}>" if each.sender is None else f"<Cg {index} Fm:{each.sender}>"
        groups.append((tag.encode(), starts, each.senders[order], each.values[order]))
    yield f"<Lay {layer.name}>\n<Ug>\n".encode()
    for unit, bias in enumerate(biases.tolist()):
        # Nine digits tell every float32 from its neighbours.
        yield b"<UgUn %d >\n<Un>\n%.9g\n" % (unit, bias)
        for opening, starts, senders, values in groups:
            own = slice(starts[unit], starts[unit + 1])
            count = own.stop - own.start
            pairs: list[float] = [0] * (2 * count)
            pairs[::2], pairs[1::2] = senders[own].tolist(), values[own].tolist()
            lines = b"%d %.9g\n" * count % tuple(pairs)
            yield b"%b\n<Cn %d>\n%b</Cn>\n</Cg>\n" % (opening, count, lines)
        yield b"</Un>\n</UgUn>\n"
    yield b"</Ug>\n</Lay>\n"
