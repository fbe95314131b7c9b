from core.access import Actor
from core.hooks import Hook

changed: Hook[[Actor]] = Hook()
"""Flows, features or data categories changed, and with them perhaps a verdict or a duty."""
