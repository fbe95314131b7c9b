"""Reports to a supervisory authority."""
