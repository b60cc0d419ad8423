"""From labelled documents to a model, in memory, from a stream or on a cluster."""
