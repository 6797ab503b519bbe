"""The logs of all the batches of a study, as one."""

from collections.abc import Callable

import numpy as np

from plusphase.runs.batch import Batch
from plusphase.simulation.log import Log
from plusphase_app.session.snapshot import BatchResults


def study_log(study: BatchResults, log_of: Callable[[Batch], Log]) -> Log:
    """Where a setting was varied, the first column has its value. Some run must have arrived."""
    batches = [batch for batch in study.batches.values() if batch.runs]
    logs = [log_of(batch) for batch in batches]
    if not study.parameter:
        return logs[0]
    names = list(dict.fromkeys(name for log in logs for name in log))
    title = f"{study.parameter} (setting)" if study.parameter in names else study.parameter
    parts = [
        log.with_columns(
            {title: np.full(log.rows, str(batch.project[study.parameter]), object)}
            | {name: log.get(name, np.full(log.rows, np.nan)) for name in names}
        )
        for batch, log in zip(batches, logs, strict=True)
    ]
    return Log.joined(parts, {**logs[0].provenance, "varied": study.parameter})
