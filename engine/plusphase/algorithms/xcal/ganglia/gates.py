"""Gates, and the pools that they load.

A gate is open if its unit has reached gate_threshold in gate_cycle of quarter 1 or 3. A memory
then loads at the end of the next quarter. A release heeds only quarter 1, and loads at its end, in
time for the answer. What is loaded stays in `ext`, and drives the pool as a soft clamp does.
"""

from plusphase.algorithms.xcal.ganglia.state import GATE, MEMORY, RELEASE, Ganglia
from plusphase.algorithms.xcal.state import ZERO
from plusphase.compiled.jit import step
from plusphase.network.kernel_steps import Core


@step
def open_gates(core: Core, ganglia: Ganglia, quarter: int, cycle: int, last: int) -> None:
    """`cycle` counts within quarter 0 or 2. If that ends before gate_cycle, its `last` serves."""
    for index in range(len(core.layers)):
        part = ganglia.parts[index]
        if part.kind == GATE and cycle == min(part.gate_cycle, last):
            _open(core, ganglia, index, quarter)


@step
def _open(core: Core, ganglia: Ganglia, gate_layer: int, quarter: int) -> None:
    gates, threshold = core.layers[gate_layer], ganglia.parts[gate_layer].gate_threshold
    for index in range(len(core.layers)):
        layer, part = core.layers[index], ganglia.parts[index]
        is_its = gates.start <= ganglia.gate_of[layer.start] < gates.stop
        if not is_its or (part.kind == RELEASE and quarter > 0):
            continue
        for unit in range(layer.start, layer.start + layer.count):
            act = core.act[ganglia.gate_of[unit]]
            ganglia.gate[unit] = act if act >= threshold else ZERO
            if part.kind >= MEMORY and act >= threshold:
                ganglia.age[unit] = 1
            elif ganglia.age[unit] > part.most_age:
                ganglia.age[unit] = 0


@step
def load_pools(core: Core, ganglia: Ganglia, quarter: int) -> None:
    """At a quarter's end: load the pools whose gates opened, and empty those held too long."""
    for index in range(len(core.layers)):
        layer, part = core.layers[index], ganglia.parts[index]
        if (part.kind == MEMORY and quarter % 2 == 1) or (part.kind == RELEASE and quarter == 0):
            apart = core.layers[part.loads].start - layer.start
            for unit in range(layer.start, layer.start + layer.count):
                age = ganglia.age[unit]
                if age <= 1:
                    core.ext[unit] = age * core.act[unit + apart]
                if age > 0:
                    ganglia.age[unit] = age + 1
