"""An open project at work: the worker thread, its commands, snapshots and undo. No widgets."""
