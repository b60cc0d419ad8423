"""Asking a search service about a name, and keeping what it answers."""
