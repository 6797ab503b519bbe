from hypothesis import HealthCheck, settings

# Hypothesis would otherwise fail a test for being slow on a busy machine.
settings.register_profile("no clock", deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("no clock")
