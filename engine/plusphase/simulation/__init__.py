"""The resumable loop, statistics, logs and batches."""
