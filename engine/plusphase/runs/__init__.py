"""Many runs at once: batches and sweeps, on this machine's cores or on Dask."""
