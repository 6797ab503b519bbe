"""The paces at which a run can be watched, and how far a Step can go."""

PACES = {
    "cycles": "Each cycle",
    "trials": "Each trial",
    "watch": "Ten seconds",
    "full": "Full speed",
}
"""Their labels by name, slowest first. "watch" makes a whole run last about ten seconds."""

STEP_LEVELS = ("cycle", "phase", "trial", "sequence", "epoch", "run")
