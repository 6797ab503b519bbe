"""Whether the trial on show is one that the user is looking at."""

from plusphase_app.session.session import Session


def trial_is_watched(session: Session) -> bool:
    """False before the first trial, while trials flash by, and for a finished run's last one."""
    snapshot = session.snapshot
    hurried = snapshot.done or (snapshot.running and session.pace in ("watch", "full"))
    return bool(snapshot.frame.cycle) and not (hurried and snapshot.showing == "present")
