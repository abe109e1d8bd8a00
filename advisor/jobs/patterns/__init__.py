"""Test whether a record looks like fair shoes."""
