"""Compare a notice's scope with the register. Unknown is never safe: only a known fact rules anything out."""
