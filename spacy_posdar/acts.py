"""A tagged Doc's acts as plain tuples."""

from .doc.acts import ActRecord, act_records

__all__ = ["ActRecord", "act_records"]
