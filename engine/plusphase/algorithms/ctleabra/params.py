"""The parameters that the Leabra of emergent 6 and 7 adds to classic Leabra's."""

from plusphase.algorithms.leabra.params import AnyLeabra, KwtaLayer, KwtaProjection
from plusphase.project.params import param
from plusphase.project.plugins import WithExceptions


class CtLayer(KwtaLayer):
    phase_decay: float = param(0.0, "The share of the way to rest between the phases.", 0, 1)
    layer_inhibition: float = param(0.0, "The gain of FFFB inhibition, added to kWTA's.", 0, 100)
    ff_gain: float = param(1.0, "Its factor on the mean net input above ff_offset.", 0, 100)
    ff_offset: float = param(0.1, "The mean net input below which none feeds forward.", 0, 100)
    fb_gain: float = param(0.5, "Its factor on the mean activity.", 0, 100)
    fb_rate: float = param(0.7, "The rate at which that feedback follows activity.", 0, 1)
    avg_l_rise: float = param(0.6, "The rate at which avg_l rises to a greater avg_m.", 0, 1)
    avg_l_fall: float = param(0.05, "The rate at which it falls otherwise.", 0, 100)
    avg_l_adds: bool = param(
        False, "avg_l instead gains avg_l_rise·avg_m, whenever avg_m is above send_threshold."
    )
    avg_l_falls_by_k: bool = param(False, "avg_l_fall is multiplied by k over the layer's size.")
    cos_rate: float = param(0.01, "The rate of mean_cos, which follows the phases' cosine.", 0, 1)


class CtProjection(KwtaProjection):
    hebb: float = param(0.01, "avg_l's share in the threshold of learning.", 0, 1)
    hebb_by_error: bool = param(False, "That share is multiplied by 1 − the receiver's mean_cos.")
    avg_m_share: float = param(0.1, "The share of the medium averages in the outcome.", 0, 1)
    reversal: float = param(0.1, "Where XCAL turns back, as a share of its threshold.", 0.001, 1)
    least_product: float = param(0.0001, "A smaller outcome changes nothing.", 0, 1)
    least_sender: float = param(0.01, "Nor does a sender whose averages are both smaller.", 0, 1)
    zero_sum: bool = param(False, "Take from each unit's weight changes their mean.")


class CtLeabra(CtLayer, CtProjection, AnyLeabra, WithExceptions[CtLayer, CtProjection]):
    """The Leabra of emergent 6 and 7: classic Leabra's units and kWTA, with an early XCAL."""

    network_path = "plusphase.algorithms.ctleabra.network:CtLeabraNetwork"
    per_layer = CtLayer
    per_projection = CtProjection

    minus_cycles: int = param(50, "The cycles in the minus phase.", 1, 1000)
    plus_cycles: int = param(20, "The cycles in the plus phase.", 1, 1000)
    avg_m_from: int = param(30, "The cycles of a trial that avg_m leaves out.", 0, 2000)
    avg_s_from: int = param(19, "The cycles of the plus phase that avg_s leaves out.", 0, 1000)
    wave_from: int = param(
        30, "The cycle of a trial at which a wave of inhibition starts.", 0, 2000
    )
    wave_cycles: int = param(20, "The length of that wave.", 1, 2000)
    wave_low: float = param(0.0, "The share by which its first half lowers inhibition.", 0, 1)
    wave_high: float = param(0.0, "The share by which its second half raises it.", 0, 10)
    idle_epochs: int = param(0, "The first epochs, in which only the averages move.", 0, 1_000_000)
    stable_share: float = param(
        0.0, "The share of each weight that stays as it was when last consolidated.", 0, 1
    )
    consolidate_every: int = param(1, "Epochs between consolidations; 0 is never.", 0, 1_000_000)
    layers: dict[str, CtLayer] = param({}, "Exceptions for layers.", refers="layers")
    projections: dict[str, CtProjection] = param(
        {}, "Exceptions for projections.", refers="projections"
    )
