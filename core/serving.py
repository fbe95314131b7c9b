"""The launcher imports this, so it needs no Django."""

APPLICATION_NAME = "breachclock serve"
"""What the long-running processes call themselves to PostgreSQL, so that an upgrade can see them."""
