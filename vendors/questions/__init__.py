"""Reasoning about questionnaires: evasive answers, and spreadsheets."""
