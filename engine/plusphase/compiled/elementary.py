"""exp, log and powers of vectors, from the series in `plusphase.elementary`."""

from plusphase.compiled.jit import step
from plusphase.compiled.simd import (
    Vector,
    binary_exponent,
    ldexp,
    maximum,
    minimum,
    rounded,
    where,
)
from plusphase.elementary import LOG2_E, ROOT_OF_HALF, exp_series, log_series

_exp_series, _log_series = step(exp_series), step(log_series)


@step
def exp(x: Vector) -> Vector:
    """e^x, with x kept within ±60 so that no result is denormal or infinite."""
    x = minimum(maximum(x, -60), 60)
    doublings = rounded(x * LOG2_E)
    return ldexp(_exp_series(x, doublings), doublings)


@step
def log(x: Vector) -> Vector:
    """The natural logarithm. Numbers under 1e-37 count as that."""
    x = maximum(x, 1e-37)
    doublings = binary_exponent(x * ROOT_OF_HALF)
    return _log_series(ldexp(x, -doublings), doublings)


@step
def power(base: Vector, exponent: Vector) -> Vector:
    """For a base of 0 or more, and a positive exponent."""
    return where(base > 0, exp(exponent * log(base)), 0)
