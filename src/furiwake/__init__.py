"""Sort Japanese text with Naive Bayes and its descendants."""

__version__ = "0.1.0"
