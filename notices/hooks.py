from core.access import Actor
from core.hooks import Hook

exposure_may_have_changed: Hook[[Actor]] = Hook()
"""A reading was confirmed, or the register changed under it."""
