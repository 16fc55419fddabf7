"""Proofs, stage checkers and the reference group law."""
