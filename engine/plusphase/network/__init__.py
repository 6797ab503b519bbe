"""What every algorithm's network shares: layout, weights, lesions and the trial cursor."""
