"""What emergent's weights format has no place for: lesions, learned variables and notes.

They follow the last layer, where emergent stops reading at the first tag that is not a layer's.

    <Appendix>
    <Settings {"leabra.gain": 100}>
    <LesionedUnits Hidden>              a line for each unit
    <LesionedCons Hidden Fm:Input>      a line for each: receiver, sender, weight before the cut
    <Learned Hidden Var:avg_l>          a line for each unit's value
    </Appendix>
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import unquote

import numpy as np

from plusphase.arrays import Doubles
from plusphase.errors import PlusphaseError
from plusphase.files.weights.parsing import Blocks, finite_weights, unit_numbers
from plusphase.files.weights.weight_set import Connections, WeightSet
from plusphase.project.spec import MOST_ENTRIES

START, END = b"<Appendix>", b"</Appendix>"
ENTRY = re.compile(rb"\s*+<(\w{1,80}) ?([^<>\n]*+)>([^<]*+)")
UNITS, CONNECTIONS, LEARNED = "LesionedUnits", "LesionedCons", "Learned"
ESCAPES = {ord(each): f"%{ord(each):02X}" for each in "%<>\r\n"}
MOST_TAGS = 30 * MOST_ENTRIES


def appendix_text(weights: WeightSet) -> Iterator[bytes]:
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
            parts.append("%.9g\n" * len(values) % tuple(values.tolist()))
    if parts:
        yield from (START, b"\n", "".join(parts).encode(errors="replace"), END, b"\n")


def split_appendix(content: bytes) -> tuple[bytes, bytes]:
    """A file's layers, and what stands between the appendix's two tags."""
    body, start, rest = content.partition(b"\n" + START)
    if start and not rest.rstrip().endswith(END):
        raise PlusphaseError(f"{END.decode()} should end it. The file is damaged or cut short.")
    return body, rest.rstrip().removesuffix(END).strip()


def with_appendix(weights: WeightSet, appendix: bytes) -> WeightSet:
    layers, notes, at = list(weights.layers), {}, 0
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
