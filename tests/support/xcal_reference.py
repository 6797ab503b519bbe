"""Modern Leabra in plain float64 NumPy, with whole matrices and a true exponential.

It reads a simulation's parameters and starting weights, and shares no arithmetic with the engine.
Units are numbered as on their sheets.
"""

from types import SimpleNamespace

import numpy as np

CHANNELS = ("fast", "medium", "slow")


def rate(p, x):
    def xx1(x):
        drive = p.gain * (1 - 0.1 * np.maximum(1 - x / (10 * p.noise_width), 0)) * x
        return drive / (drive + 1)

    height = 0.33 * (p.gain * p.noise_width) ** 0.8
    foot = height / (1 + np.exp(np.clip(-3 * x / p.noise_width, 0, 50)))
    ramp = height / 2 + x / 0.01 * (xx1(0.01) - height / 2)
    return np.where(x < 0, foot, np.where(x < 0.01, ramp, xx1(np.maximum(x, 0))))


def xcal(p, value, threshold):
    back = value * (1 - 1 / p.reversal)
    return np.where(value > p.reversal * threshold, value - threshold, back) * (
        value >= p.least_product
    )


class Reference:
    def __init__(self, sim):
        self.rule, self.layers, self.links, self.updates = sim.project.spec.rule, {}, {}, 0
        for name, spec in sim.layout.layers.items():
            p, zeros = self.rule.layer(name), np.zeros(spec.count)
            names = ("act", "learn", "net", "g_self", "g_syn", "g_k", *CHANNELS)
            self.layers[name] = SimpleNamespace(
                **dict.fromkeys(names, zeros),
                **dict.fromkeys(("avg_ss", "avg_s", "avg_m"), zeros + 0.15),
                **dict.fromkeys(("feedback", "pool_feedback", "mean", "cos", "hebb_share"), 0),
                p=p,
                spec=spec,
                v_m=zeros + p.v_rest,
                avg_l=zeros + p.avg_l_start,
                expected=p.expected_activity,
                quarters=[zeros] * 4,
            )
        wiring = sim.weights.wiring
        for name, spec in sim.layout.projections.items():
            p, w = self.rule.projection(name), sim.weights.matrix(name).astype(float)
            scales = np.ones_like(w)
            for senders, receivers, places in wiring.chunks(name):
                scales[receivers, senders] = 1 if wiring.scales is None else wiring.scales[places]
            exists, pure = ~np.isnan(w), np.nan_to_num(w / scales, nan=0.5)
            self.links[name] = SimpleNamespace(
                **dict.fromkeys(("norm", "moment", "tilt"), 0),
                p=p,
                x=self.layers[spec.sender],
                y=self.layers[spec.receiver],
                exists=exists,
                scales=scales,
                w=np.nan_to_num(w),
                linear=1 / (1 + (1 / pure - 1) ** (1 / p.wt_gain) / p.wt_offset),
            )

    def train(self, patterns):
        for layer in self.layers.values():
            self._begin(layer)
        for quarter in range(4):
            if any(k.p.abs_by_quarter + k.p.rel_by_quarter != [1] * 8 for k in self.links.values()):
                for layer in self.layers.values():
                    self._scale(layer, quarter)
            for name, layer in self.layers.items():
                held = layer.spec.role == "input" or (layer.spec.role == "target" and quarter == 3)
                layer.clamp = held and (layer.spec.clamp or "hard")
                source = layer.p.target_from
                layer.ext = self.layers[source].act if source else patterns.get(name)
            for _ in range(25):
                self._cycle()
            for layer in self.layers.values():
                layer.quarters[quarter] = layer.act
        for layer in self.layers.values():
            cos = np.corrcoef(*layer.quarters[2:])[0, 1]
            layer.cos += (cos - layer.cos) * (0.01 if layer.cos else 1)
            layer.hebb_share = (layer.spec.role != "target") * max(1 - layer.cos, 0.01)
        self.updates += 1
        for link in self.links.values():
            self._learn(link)

    def _begin(self, u):
        p, kept = u.p, 1 - u.p.act_decay
        u.avg_l = u.avg_l + (p.avg_l_gain * u.avg_m - u.avg_l) / p.avg_l_tau
        u.avg_l = np.maximum(u.avg_l, p.avg_l_min)
        u.hebb = p.auto_hebb_max * (u.avg_l - p.avg_l_min) / (p.avg_l_gain - p.avg_l_min)
        u.hebb *= u.hebb_share
        if u.mean >= 1e-4 and not p.expected_fixed:
            tau = 2 if u.expected == p.expected_activity else p.expected_tau
            u.expected += (u.mean - u.expected) / tau
        self._scale(u, 0)
        lingers = u.spec.role == "input" and u.spec.clamp is None
        for name in ("net", "g_self", "g_syn", "g_k", "feedback", "pool_feedback", "mean"):
            setattr(u, name, kept * getattr(u, name))
        u.act = u.act * (1 if lingers else kept)
        u.v_m, u.sent = p.v_rest + kept * (u.v_m - p.v_rest), 0

    def _scale(self, layer, quarter):
        links = [each for each in self.links.values() if each.y is layer]
        for link in links:
            p, share, fan_in = link.p, link.x.expected, link.exists.sum(axis=1).mean()
            active = max(int(share * len(link.x.act) + 0.5), 1)
            if fan_in != len(link.x.act):
                active = min(max(int(share * fan_in + 0.5), 1) + 2, int(fan_in), active)
            alike = (k.p for k in links if k.p.inhibitory == p.inhibitory)
            rel = (
                p.rel
                * p.rel_by_quarter[quarter]
                / sum(k.rel * k.rel_by_quarter[quarter] for k in alike)
            )
            link.scale = p.abs * p.abs_by_quarter[quarter] * rel / active

    def _cycle(self):
        for u in self.layers.values():
            signal = u.act * (u.act > u.p.send_threshold)
            told = (signal == 0) | (abs(signal - u.sent) > u.p.send_delta)
            u.sent, u.raw = np.where(told, signal, u.sent), [0, 0]
        for link in self.links.values():
            link.y.raw[link.p.inhibitory] += link.scale * (link.w @ link.x.sent)
        for u in self.layers.values():
            p, raw = u.p, u.raw[0]
            if u.clamp == "soft":
                share, added = p.clamp_share, p.clamp_gain * u.ext
                raw = raw + added if share is None else share * added + (1 - share) * raw
            u.net = u.net + (raw - u.net) / p.net_tau
            self._inhibit(u)
            if u.clamp == "hard":
                u.act = u.learn = np.clip(u.ext, p.clamp_min, p.clamp_max)
                u.v_m = p.threshold + u.act / p.gain
            else:
                self._activate(u)
            u.mean = u.act.mean()
            u.avg_ss = u.avg_ss + (u.learn - u.avg_ss) / p.avg_ss_tau
            u.avg_s = u.avg_s + (u.avg_ss - u.avg_s) / p.avg_s_tau
            u.avg_m = u.avg_m + (u.avg_s - u.avg_m) / p.avg_m_tau

    def _inhibit(self, u):
        def forward(net):
            mean = net.mean(axis=-1)
            return np.maximum(mean + p.ff_max_share * (net.max(axis=-1) - mean) - p.ff_offset, 0)

        p, pools = u.p, u.spec.pool_units
        u.feedback += (p.fb_gain * u.mean - u.feedback) / p.fb_tau
        u.pool_feedback += (
            p.pool_fb_gain * u.act[pools].mean(axis=1) - u.pool_feedback
        ) / p.pool_fb_tau
        whole = p.layer_inhibition * (p.ff_gain * forward(u.net) + u.feedback)
        parts = p.pool_inhibition * (p.pool_ff_gain * forward(u.net[pools]) + u.pool_feedback)
        u.g_self = u.g_self + (p.self_inhibition * u.act - u.g_self) / p.self_tau
        u.g_syn = u.g_syn + (u.raw[1] - u.g_syn) / p.net_tau
        u.g_i = u.g_self + u.g_syn
        u.g_i[pools] += np.maximum(whole, parts)[:, None]

    def _activate(self, u):
        def current(v_m, g_k):
            others = p.g_leak * (p.e_leak - v_m) + p.g_inhibit * u.g_i * (p.e_inhibit - v_m)
            return (
                p.g_excite * u.net * (p.e_excite - v_m)
                + others
                + p.g_adapt * g_k * (p.e_adapt - v_m)
            )

        def goal(g_k):
            above = current(p.threshold, g_k) / (p.e_excite - p.threshold)
            return rate(
                p, np.where((u.act < 0.01) & (u.v_m <= p.threshold), u.v_m - p.threshold, above)
            )

        p = u.p
        u.v_m = np.clip(u.v_m + current(u.v_m, u.g_k) / p.vm_tau, 0, 2)
        u.learn = u.learn + (goal(0) - u.learn) / p.vm_tau
        u.act = u.act + (goal(u.g_k) - u.act) / p.vm_tau
        for name in CHANNELS if p.adaptation else ():
            g, (rise, most, tau) = (
                getattr(u, name),
                (getattr(p, f"{name}_{k}") for k in ("rise", "max", "tau")),
            )
            setattr(u, name, g + p.adapt_rate * u.act * rise * (most - g) - g / tau)
        u.g_k = u.fast + u.medium + u.slow

    def _learn(self, link):
        p, x, y, w = link.p, link.x, link.y, link.linear
        x_s, y_s = (u.avg_s + u.p.avg_m_share * (u.avg_m - u.avg_s) for u in (x, y))
        outcome, minus = np.outer(y_s, x_s), p.minus_quarter - 1
        error = np.outer(y.act, x.act) - np.outer(y.quarters[minus], x.quarters[minus])
        learning = link.exists
        if p.rule == "XCAL":
            error = xcal(p, outcome, np.outer(y.avg_m, x.avg_m))
            learning = learning & (np.maximum(x.avg_s, x.avg_m) >= p.least_sender)
        if p.rule == "CHL_CPCA":
            hebb = y.act[:, None] * (0.5 / (0.5 + p.savg_cor * (x.expected - 0.5)) * x.act - w)
            change = p.hebb * hebb + (1 - p.hebb) * error * np.where(error > 0, 1 - w, w)
        else:
            hebb = y.hebb[:, None] if p.hebb is None else p.hebb
            change = p.error_gain * error + hebb * xcal(p, outcome, y.avg_l[:, None])
        norm = np.maximum(abs(change) * learning, link.norm * (1 - 1 / p.normalize_tau))
        link.norm = np.where(learning.any(axis=0), norm.max(axis=0), link.norm)
        if p.momentum:
            link.moment = np.where(
                learning, link.moment * (1 - 1 / p.momentum_tau) + change, link.moment
            )
            change = 0.1 * link.moment
        change = (
            p.lrate * learning * change * (0.15 / np.maximum(norm, 0.001) if p.normalize else 1)
        )
        change *= 1 + np.sign(change) * link.tilt
        w = np.clip(
            w + change * (1 if p.rule == "CHL_CPCA" else np.where(change > 0, 1 - w, w)), 0, 1
        )
        high = w**p.wt_gain
        link.linear = w
        link.w = link.exists * link.scales * high / (high + (p.wt_offset * (1 - w)) ** p.wt_gain)
        if p.balance and self.updates % 10 == 0 and y.spec.role != "target":
            counted = link.w >= 0.25
            mean = (link.w * counted).sum(axis=1) / np.maximum(counted.sum(axis=1), 1)
            excess = np.maximum(mean, 0.25)[:, None] - 0.4
            gain = np.where(excess > 0, p.balance_high_gain, p.balance_low_gain)
            link.tilt = np.sign(excess) * (1 / (1 + gain * abs(excess)) - 1)
