"""Signing in. django-allauth does the work; this fits it to invited people and the audit log."""
