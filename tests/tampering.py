"""What the owner of the database could do to the audit log."""

from django.db import connection

from core.audit.verify import stored_entries


def run(*statements):
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)


def tamper(*statements):
    """As the database's owner could. The test's transaction puts the triggers back."""
    # PostgreSQL drops no trigger while checks of foreign keys are pending.
    connection.check_constraints()
    for table in ("core_auditentry", "core_auditdetails", "core_audithead"):
        on = f" ON {table}" if connection.vendor == "postgresql" else ""
        run(f"DROP TRIGGER {table}_no_update{on}", f"DROP TRIGGER {table}_no_delete{on}")
    run(*statements)


def cut_off(head):
    """Put back an earlier head, with its true signature."""
    tamper(
        f"DELETE FROM core_auditdetails WHERE entry_id > {head.sequence}",
        f"DELETE FROM core_auditentry WHERE sequence > {head.sequence}",
        f"UPDATE core_audithead SET sequence = {head.sequence}, hash = '{head.hash}'",
        f"UPDATE core_audithead SET signature = '{head.signature}'",
    )


def rewrite(sequence):
    """Change who acted, and recompute every hash from there on."""
    tamper(f"UPDATE core_auditentry SET actor_id = '999' WHERE sequence = {sequence}")
    entries = list(stored_entries(sequence__gte=sequence))
    previous = entries[0].link.previous_hash
    for entry in entries:
        digest = entry.link._replace(previous_hash=previous).digest()
        values = f"previous_hash = '{previous}', hash = '{digest}'"
        run(f"UPDATE core_auditentry SET {values} WHERE sequence = {entry.link.sequence}")
        previous = digest
    run(f"UPDATE core_audithead SET hash = '{previous}'")
