"""Owns loading and watching, and publishes immutable snapshots."""
