"""Mumford: a compiler for proved, fast curve arithmetic."""

__version__ = "0.1.0"
