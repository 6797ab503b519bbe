"""The views: one widget each, which draws snapshots and sends commands to the session."""
