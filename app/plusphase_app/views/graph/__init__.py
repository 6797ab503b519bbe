"""Views that plot a run or a batch: by epoch, by trial, by cycle, or as a dot for each run."""
