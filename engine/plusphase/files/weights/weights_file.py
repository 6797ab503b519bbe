"""Weights files: any of emergent's and PDP++'s in, emergent's text or Go's JSON out.

The text has no place for lesions, learned variables and notes. They go in an appendix after the
last layer, where emergent stops reading at the first tag that is not a layer's.

    <Appendix>
    <Settings {"leabra.gain": 100}>
    <LesionedUnits Hidden>              a line for each unit
    <LesionedCons Hidden Fm:Input>      a line for each: receiver, sender, weight before the cut
    <Learned Hidden Var:avg_l>          a line for each unit's value
    </Appendix>
"""

import gzip
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import unquote

import numpy as np

from plusphase.arrays import Doubles
from plusphase.errors import PlusphaseError
from plusphase.files.disk import unpacked
from plusphase.files.ta_dump import is_dump
from plusphase.files.weights.emergent import read_emergent_weights
from plusphase.files.weights.go_json import go_weights_text, read_go_weights
from plusphase.files.weights.pdp import read_pdp_weights
from plusphase.files.weights.weight_set import (
    Blocks,
    Connections,
    LayerWeights,
    WeightSet,
    finite_weights,
    unit_numbers,
)
from plusphase.project.spec import ALL_DIGITS, MOST_ENTRIES

READERS = {b"<": read_emergent_weights, b"{": read_go_weights, b"#": read_pdp_weights}

START, END = b"<Appendix>", b"</Appendix>"
ENTRY = re.compile(rb"\s*+<(\w{1,80}) ?([^<>\n]*+)>([^<]*+)")
UNITS, CONNECTIONS, LEARNED = "LesionedUnits", "LesionedCons", "Learned"
ESCAPES = {ord(each): f"%{ord(each):02X}" for each in "%<>\r\n"}
MOST_TAGS = 30 * MOST_ENTRIES


def read_weights(content: bytes, name: str) -> WeightSet:
    """The weights in a file of any known format, plain or gzipped."""
    content = unpacked(content, name).removeprefix(b"\xef\xbb\xbf")
    reader = READERS.get(content[:1000].lstrip()[:1])
    try:
        if reader is None:
            raise PlusphaseError(_what_else(content))
        body, start, rest = content.partition(b"\n" + START)
        if start and not rest.rstrip().endswith(END):
            raise PlusphaseError(f"{END.decode()} should end it. The file is damaged or cut short.")
        weights = _with_appendix(reader(body), rest.rstrip().removesuffix(END).strip())
        if not weights.layers and not weights.unmarked:
            raise PlusphaseError("it holds the weights of no layer.")
    except PlusphaseError as error:
        raise PlusphaseError(f"{name}: {error}") from None
    return weights


def _what_else(content: bytes) -> str:
    cause = "this is not a weights file of plusphase, emergent or PDP++."
    if is_dump(content):
        return f"{cause} It is a saved project, or a part of one. Open the project instead."
    if re.fullmatch(rb"\s*+[-.\d][-+.\deE\s]*+", content[:1000]):
        return f"{cause} It holds bare numbers, and does not say which connections they are for."
    return cause


def write_weights(weights: WeightSet, name: str, digits: int = ALL_DIGITS) -> bytes:
    """Go's JSON if `name` ends in .json, else emergent's text. A further .gz gzips either."""
    for layer in weights.layers:
        values = [each.values for each in (*layer.incoming, *layer.cut)]
        values += layer.learned.values()
        if not all(np.isfinite(each).all() for each in [*values, layer.biases] if each is not None):
            raise PlusphaseError(f"{name}: {layer.name} has weights that are not finite numbers.")
    is_json = name.casefold().removesuffix(".gz").endswith(".json")
    text = (go_weights_text if is_json else _emergent_text)(weights, digits)
    if not name.casefold().endswith(".gz"):
        return text
    packed = io.BytesIO()
    # Nine digits hardly pack better at higher levels, which take several times as long.
    level = 3 if digits == ALL_DIGITS else 9
    with gzip.GzipFile(fileobj=packed, mode="wb", compresslevel=level, mtime=0) as file:
        file.write(text)
    return packed.getvalue()


def _emergent_text(weights: WeightSet, digits: int) -> bytes:
    title = " ".join(weights.network.replace("<", " ").replace(">", " ").split())
    head = f"<Fmt TEXT>\n<Name {title}>\n<Epoch {weights.epoch}>\n".encode()
    layers = (part for layer in weights.layers for part in _layer_text(layer, digits))
    return b"".join([head, *layers, _appendix_text(weights)])


def _layer_text(layer: LayerWeights, digits: int) -> Iterator[bytes]:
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
        yield b"<UgUn %d >\n<Un>\n%.9g\n" % (unit, bias)
        for opening, starts, senders, values in groups:
            own = slice(starts[unit], starts[unit + 1])
            count = own.stop - own.start
            pairs: list[float] = [0] * (2 * count)
            pairs[::2], pairs[1::2] = senders[own].tolist(), values[own].tolist()
            lines = b"%%d %%.%dg\n" % digits * count % tuple(pairs)
            yield b"%b\n<Cn %d>\n%b</Cn>\n</Cg>\n" % (opening, count, lines)
        yield b"</Un>\n</UgUn>\n"
    yield b"</Ug>\n</Lay>\n"


def _appendix_text(weights: WeightSet) -> bytes:
    """Nothing, if there is nothing to add."""
    parts = [f"<{key} {text.translate(ESCAPES)}>\n" for key, text in weights.notes.items()]
    for layer in weights.layers:
        if layer.lesioned is not None:
            parts.append(f"<{UNITS} {layer.name}>\n")
            parts += [f"{unit}\n" for unit in np.sort(layer.lesioned).tolist()]
        for cut in layer.cut:
            order = np.lexsort((cut.senders, cut.receivers))
            rows = np.column_stack([cut.receivers, cut.senders, cut.values])[order]
            parts.append(f"<{CONNECTIONS} {layer.name} Fm:{cut.sender}>\n")
            parts.append("%d %d %.9g\n" * len(rows) % tuple(rows.ravel().tolist()))
        for variable, values in layer.learned.items():
            parts.append(f"<{LEARNED} {layer.name} Var:{variable}>\n")
            parts.append("%.9g\n" * values.size % tuple(values.ravel().tolist()))
    return b"%b\n%b%b\n" % (START, "".join(parts).encode(errors="replace"), END) if parts else b""


def _with_appendix(weights: WeightSet, appendix: bytes) -> WeightSet:
    layers, notes, at = list(weights.layers), dict(weights.notes), 0
    places = {layer.name: place for place, layer in enumerate(layers)}
    for _ in range(MOST_TAGS):
        if not (entry := ENTRY.match(appendix, at)):
            break
        at, key, text = entry.end(), entry[1].decode(), entry[2].decode(errors="replace")
        if key not in (UNITS, CONNECTIONS, LEARNED):
            notes[key] = unquote(text)
            continue
        name, _tag, detail = text.partition(" Var:" if key == LEARNED else " Fm:")
        if name not in places:
            what = "a learned variable" if key == LEARNED else "a lesion"
            raise PlusphaseError(f"it has {what} in '{name:.80}', but no such layer.")
        layer = layers[places[name]]
        if key == UNITS:
            layer = replace(layer, lesioned=unit_numbers(_rows(entry[3], name, 1)[:, 0], name))
        elif key == LEARNED:
            learned = finite_weights(_rows(entry[3], name, 1)[:, 0], name)
            layer = replace(layer, learned=layer.learned | {detail: learned})
        else:
            receivers, senders, values = _rows(entry[3], name, 3).T
            ends = unit_numbers(senders, name), unit_numbers(receivers, name)
            cut = Connections(detail, *ends, finite_weights(values, name))
            layer = replace(layer, cut=[*layer.cut, cut])
        layers[places[name]] = layer
    if at < len(appendix):
        raise PlusphaseError(f"what follows {START.decode()} is damaged.")
    return replace(weights, layers=layers, notes=notes)


def _rows(text: bytes, layer: str, width: int) -> Doubles:
    blocks, text = Blocks(), text.strip()
    blocks.add(0, text.count(b"\n") + bool(text), text)
    return blocks.lines(layer, widths=(width,))
