"""Observed usage: reading reports of calls, and holding them against the register."""
