"""From text to features: folding, analyzers, the vocabulary and the count matrix."""
