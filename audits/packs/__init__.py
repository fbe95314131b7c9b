"""The audit pack: a ZIP of records for an auditor, under a signed manifest."""
