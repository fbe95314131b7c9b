"""Start the audit chain, and have the database refuse changes to it.

SQLite drops a table's triggers when a migration rebuilds the table. Such a migration must create them again.
"""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

MESSAGE = "The audit log cannot be changed"
REFUSED = [
    ("core_auditentry", "UPDATE", "TRUE"),
    ("core_auditentry", "DELETE", "TRUE"),
    # Details change only under a later entry, which is an erasure's.
    (
        "core_auditdetails",
        "UPDATE",
        "COALESCE(NEW.erased_by_id, 0) <= COALESCE(OLD.erased_by_id, OLD.entry_id)",
    ),
    ("core_auditdetails", "DELETE", "TRUE"),
    ("core_audithead", "UPDATE", "NEW.sequence <= OLD.sequence"),
    ("core_audithead", "DELETE", "TRUE"),
]


def protect(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    apps.get_model("core", "AuditHead").objects.create(id=1, sequence=0, hash="0" * 64)
    if editor.connection.vendor == "postgresql":
        refuse = "EXECUTE FUNCTION refuse_audit_change()"
        editor.execute(
            "CREATE OR REPLACE FUNCTION refuse_audit_change() RETURNS trigger LANGUAGE plpgsql AS "
            f"$$ BEGIN RAISE EXCEPTION '{MESSAGE}' USING ERRCODE = 'restrict_violation'; END $$"
        )
        for table in sorted({table for table, _, _ in REFUSED}):
            editor.execute(f"CREATE TRIGGER {table}_no_truncate BEFORE TRUNCATE ON {table} {refuse}")
    else:
        refuse = f"BEGIN SELECT RAISE(ABORT, '{MESSAGE}'); END"
    for table, operation, condition in REFUSED:
        editor.execute(
            f"CREATE TRIGGER {table}_no_{operation.lower()} BEFORE {operation} ON {table} "
            f"FOR EACH ROW WHEN ({condition}) {refuse}"
        )


class Migration(migrations.Migration):
    dependencies = [("core", "0001_initial")]
    operations = [migrations.RunPython(protect)]
