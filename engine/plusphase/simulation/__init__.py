"""Running a project: the training loop, tests, statistics and logs."""
