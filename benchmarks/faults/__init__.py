"""Faults done to real installations, and what must still be true afterwards."""
