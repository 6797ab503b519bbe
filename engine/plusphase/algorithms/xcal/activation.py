"""The rate code: x/(x + 1), with its threshold softened in three pieces.

x < 0      height/(1 + e^(−3x/width)), with height = 0.33·(gain·width)^0.8
x < 0.01   a straight line that joins the other two
otherwise  g·x/(g·x + 1), where g rises from 0.9·gain to gain over ten widths
"""

from plusphase import elementary
from plusphase.compiled.jit import step
from plusphase.compiled.simd import Vector, ldexp, maximum, minimum, rounded, where
from plusphase.network.kernel_steps import Record

RAMP = 0.01
MOST_DOUBLINGS = 44
"""The foot ends at about 1e-14 and not at 0, so that activity never decays to a denormal."""


def rate_constants(gain: float, width: float) -> dict[str, float]:
    height = 0.33 * float(elementary.exp(0.8 * elementary.log(gain * width)))
    easing = 0.1 * gain / (10 * width)
    drive = min(0.9 * gain + easing * RAMP, gain) * RAMP
    return {
        "foot_height": height,
        "foot_steepness": -3 / width * elementary.LOG2_E,
        "ramp_start": height / 2,
        "ramp_slope": (drive / (drive + 1) - height / 2) / RAMP,
        "eased_gain": 0.9 * gain,
        "easing": easing,
    }


@step
def rate(own: Record, x: Vector) -> Vector:
    """The three pieces share one division."""
    below, on_ramp = x < 0, x < RAMP
    drive = minimum(own.eased_gain + own.easing * x, own.gain) * x
    top = where(below, own.foot_height, where(on_ramp, own.ramp_start + own.ramp_slope * x, drive))
    falling = _two_to(minimum(maximum(own.foot_steepness * x, 0), MOST_DOUBLINGS))
    return top / (1 + where(below, falling, where(on_ramp, 0, drive)))


@step
def _two_to(x: Vector) -> Vector:
    """2^x by Schraudolph's quartic spline, as in Go: good to 1e-5, at half the cost of `exp`."""
    whole = rounded(x - 0.5)
    part = x - whole
    square = part * part
    high = (0.2413483 + 0.05213928 * part) + 0.01349258 * square
    return ldexp((1 + 0.6930313 * part) + high * square, whole)
