"""Comparing cases with controls."""
