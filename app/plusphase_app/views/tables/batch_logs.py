"""The logs of several batches, as one."""

from collections.abc import Callable

import numpy as np

from plusphase.runs.batch import Batch
from plusphase.simulation.log import Log
from plusphase_app.session.snapshot import BatchResults


def joined_log(results: BatchResults, log_of: Callable[[Batch], Log]) -> Log:
    """Where a setting was varied, the first column has its value. Some run must have arrived."""
    batches = [batch for batch in results.batches.values() if batch.runs]
    logs = [log_of(batch) for batch in batches]
    if not results.parameter:
        return logs[0]
    names = list(dict.fromkeys(name for log in logs for name in log))
    title = f"{results.parameter} (setting)" if results.parameter in names else results.parameter
    parts = [
        log.with_columns(
            {title: np.full(log.rows, str(batch.project[results.parameter]), object)}
            | {name: log.get(name, np.full(log.rows, np.nan)) for name in names}
        )
        for batch, log in zip(batches, logs, strict=True)
    ]
    return Log.joined(parts, {**logs[0].provenance, "varied": results.parameter})
