"""The JSON API. It checks input with the pages' forms, and changes records through the same actions."""
