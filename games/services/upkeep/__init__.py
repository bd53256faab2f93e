"""Migrating, copying and watching the service."""
