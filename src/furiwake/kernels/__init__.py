"""What every compiled kernel relies on: compiling, vector lanes and threads."""
