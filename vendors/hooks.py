from core.access import Actor
from core.hooks import Hook

changed: Hook[[Actor]] = Hook()
"""A provider's names, services or subprocessors changed, and with them perhaps a verdict."""
