"""The file of one incident and the register of them all. Privileged notes are in neither."""
