"""The ready models: a folder each."""
