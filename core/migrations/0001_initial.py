import uuid

import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                ("sequence", models.PositiveBigIntegerField(primary_key=True, serialize=False)),
                ("format", models.PositiveSmallIntegerField()),
                ("at", models.DateTimeField()),
                ("actor_kind", models.CharField(max_length=20)),
                ("actor_id", models.CharField(blank=True, max_length=64)),
                ("action", models.CharField(max_length=64)),
                ("object_type", models.CharField(max_length=64)),
                ("object_id", models.CharField(max_length=64)),
                ("details_hash", models.CharField(max_length=64)),
                ("previous_hash", models.CharField(max_length=64)),
                ("hash", models.CharField(max_length=64)),
            ],
        ),
        migrations.CreateModel(
            name="AuditHead",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sequence", models.PositiveBigIntegerField()),
                ("hash", models.CharField(max_length=64)),
                ("signature", models.CharField(blank=True, max_length=128)),
                ("public_key", models.CharField(blank=True, max_length=64)),
            ],
        ),
        migrations.CreateModel(
            name="CalendarLink",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("token_hash", models.CharField(max_length=64, unique=True)),
                ("fetched_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Channel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                ("name", models.CharField(max_length=200, verbose_name="name")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("apprise", "Chat or paging"),
                            ("webhook", "Signed webhook"),
                            ("heartbeat", "Heartbeat"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "is_for_escalations",
                    models.BooleanField(default=False, verbose_name="only reminders that went unanswered"),
                ),
                ("is_removed", models.BooleanField(default=False)),
                ("sealed", models.TextField(editable=False, help_text="The address is a secret too.")),
                ("error", models.TextField(blank=True, editable=False)),
                ("worked_at", models.DateTimeField(editable=False, null=True)),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Deadline",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("reference", models.CharField(max_length=40)),
                ("task", models.CharField(max_length=200)),
                ("link", models.CharField(max_length=200)),
                (
                    "group",
                    models.CharField(
                        help_text="What is due in one group goes as one message.", max_length=40
                    ),
                ),
                (
                    "count",
                    models.PositiveIntegerField(default=1, help_text="How many things of its kind share it."),
                ),
                (
                    "responsibility",
                    models.CharField(
                        choices=[
                            ("read_notices", "Reads provider notices"),
                            ("decide", "Decides whether we are affected"),
                            ("tell_customers", "Tells customers"),
                        ],
                        max_length=30,
                    ),
                ),
                ("starts_at", models.DateTimeField()),
                ("due_at", models.DateTimeField()),
                (
                    "is_own_target",
                    models.BooleanField(
                        default=False, help_text="The time is ours, not one that a law sets."
                    ),
                ),
                (
                    "is_routine",
                    models.BooleanField(default=False, help_text="It is upkeep, and no part of a response."),
                ),
                ("is_provisional", models.BooleanField(default=False)),
                ("is_drill", models.BooleanField(default=False)),
                (
                    "escalates",
                    models.BooleanField(
                        default=False,
                        help_text="The second step adds the deputy, and later ones every privacy lead.",
                    ),
                ),
                ("step_minutes", models.JSONField(help_text="When to remind, counted from the start.")),
                (
                    "repeat_minutes",
                    models.PositiveIntegerField(help_text="How often to remind after the last step."),
                ),
                (
                    "patience_minutes",
                    models.PositiveIntegerField(help_text="Null needs no acknowledgement.", null=True),
                ),
                ("acknowledged_at", models.DateTimeField(null=True)),
                ("opened_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("closed_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Heartbeat",
            fields=[
                ("process", models.CharField(max_length=30, primary_key=True, serialize=False)),
                ("seen_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Installation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                (
                    "starter_entries",
                    models.PositiveBigIntegerField(
                        help_text="How many audit entries the first `migrate` made."
                    ),
                ),
                (
                    "held_since",
                    models.DateTimeField(help_text="It was restored, and has not been resumed.", null=True),
                ),
                ("requires_second_factor", models.BooleanField(default=False)),
                ("log_checked_at", models.DateTimeField(null=True)),
                (
                    "log_fault",
                    models.TextField(blank=True, help_text="What the last check of the audit log found."),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("kind", models.CharField(max_length=40)),
                ("title", models.TextField()),
                ("arguments", models.JSONField(default=dict)),
                (
                    "state",
                    models.CharField(
                        choices=[("pending", "Pending"), ("done", "Done"), ("failed", "Failed")],
                        default="pending",
                        max_length=10,
                    ),
                ),
                ("stage", models.TextField(blank=True)),
                ("percent", models.PositiveSmallIntegerField(default=0)),
                ("result", models.JSONField(default=dict)),
                ("error", models.TextField(blank=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                (
                    "available_at",
                    models.DateTimeField(default=django.utils.timezone.now, help_text="When its lease ends."),
                ),
            ],
        ),
        migrations.CreateModel(
            name="KeySet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("secret_fingerprint", models.CharField(max_length=64)),
                ("public_key", models.CharField(max_length=64)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "get_latest_by": "pk",
            },
        ),
        migrations.CreateModel(
            name="LegalEntity",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                ("name", models.CharField(blank=True, max_length=200, verbose_name="legal name")),
                ("address", models.TextField(blank=True, verbose_name="address")),
                ("registration", models.CharField(blank=True, max_length=200, verbose_name="company number")),
                ("time_zone", models.CharField(default="UTC", max_length=64, verbose_name="time zone")),
                (
                    "law",
                    models.CharField(
                        choices=[
                            ("eu_gdpr", "The EEA (EU GDPR)"),
                            ("uk_gdpr", "The United Kingdom (UK GDPR)"),
                            ("ch_fadp", "Switzerland (FADP)"),
                            ("none", "None of these"),
                        ],
                        default="eu_gdpr",
                        max_length=20,
                        verbose_name="established in",
                    ),
                ),
                (
                    "markets",
                    models.JSONField(
                        default=list, help_text="Where the people whose data it holds may live."
                    ),
                ),
                ("regimes", models.JSONField(default=list)),
                (
                    "establishments",
                    models.CharField(
                        blank=True, max_length=500, verbose_name="EEA states with an establishment"
                    ),
                ),
                ("sector", models.CharField(blank=True, max_length=200, verbose_name="line of business")),
                ("size", models.CharField(blank=True, max_length=200, verbose_name="size")),
                (
                    "director",
                    models.CharField(blank=True, max_length=200, verbose_name="legal representative"),
                ),
                (
                    "authority",
                    models.CharField(blank=True, max_length=200, verbose_name="supervisory authority"),
                ),
                (
                    "dpo_name",
                    models.CharField(blank=True, max_length=200, verbose_name="DPO or other contact"),
                ),
                (
                    "dpo_email",
                    models.EmailField(blank=True, max_length=254, verbose_name="their email address"),
                ),
                ("dpo_phone", models.CharField(blank=True, max_length=50, verbose_name="their phone number")),
                ("representative", models.TextField(blank=True, verbose_name="representative under Art. 27")),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Letter",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=40)),
                ("about_id", models.PositiveBigIntegerField()),
                ("address", models.EmailField(max_length=254)),
            ],
        ),
        migrations.CreateModel(
            name="Message",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("due_at", models.DateTimeField(null=True)),
                ("step", models.PositiveIntegerField(default=0)),
                ("nudge", models.PositiveIntegerField(default=0)),
                ("follows_downtime", models.BooleanField(default=False)),
                (
                    "is_current",
                    models.BooleanField(
                        default=True, help_text="It is the step that its deadline stands at."
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("sent", "Sent"),
                            ("dropped", "Overtaken"),
                            ("refused", "Refused"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("created_at", models.DateTimeField()),
                (
                    "available_at",
                    models.DateTimeField(help_text="When its lease ends, or its next attempt is due."),
                ),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                ("sent_at", models.DateTimeField(null=True)),
                ("sent_to", models.EmailField(blank=True, max_length=254)),
            ],
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100, verbose_name="name")),
                ("scopes", models.JSONField()),
                ("secret_hash", models.CharField(editable=False, max_length=64, unique=True)),
                ("made_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("expires_at", models.DateTimeField()),
                ("revoked_at", models.DateTimeField(null=True)),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="User",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                ("email", models.EmailField(max_length=254, unique=True, verbose_name="email address")),
                ("name", models.CharField(max_length=200, verbose_name="name")),
                ("time_zone", models.CharField(blank=True, max_length=64, verbose_name="time zone")),
                ("is_active", models.BooleanField(default=True, verbose_name="may sign in")),
                ("is_administrator", models.BooleanField(default=False, verbose_name="Administrator")),
                ("is_privacy_lead", models.BooleanField(default=False, verbose_name="Privacy lead")),
                ("is_contributor", models.BooleanField(default=False, verbose_name="Contributor")),
                ("is_auditor", models.BooleanField(default=False, verbose_name="Auditor")),
                (
                    "alert_confirmed_at",
                    models.DateTimeField(editable=False, null=True, verbose_name="test alert confirmed"),
                ),
                (
                    "wants_digest",
                    models.BooleanField(default=True, verbose_name="mail me a digest on Mondays"),
                ),
            ],
            options={
                "ordering": ["name", "pk"],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("email", django.db.models.functions.text.Lower("email"))),
                        name="user_email_is_lower_case",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("is_auditor", False),
                            models.Q(
                                ("is_administrator", False),
                                ("is_contributor", False),
                                ("is_privacy_lead", False),
                            ),
                            _connector="OR",
                        ),
                        name="auditor_holds_no_other_role",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                (
                    "responsibility",
                    models.CharField(
                        choices=[
                            ("read_notices", "Reads provider notices"),
                            ("decide", "Decides whether we are affected"),
                            ("tell_customers", "Tells customers"),
                        ],
                        max_length=30,
                        unique=True,
                    ),
                ),
                (
                    "deputy",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="deputy",
                    ),
                ),
                (
                    "holder",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="holder",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="AuditDetails",
            fields=[
                (
                    "entry",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="details",
                        serialize=False,
                        to="core.auditentry",
                    ),
                ),
                ("salt", models.CharField(max_length=32)),
                ("text", models.TextField()),
            ],
        ),
        migrations.AddIndex(
            model_name="auditentry",
            index=models.Index(fields=["object_type", "object_id"], name="audit_entry_object"),
        ),
        migrations.AddIndex(
            model_name="auditentry",
            index=models.Index(fields=["action", "sequence"], name="audit_entry_action"),
        ),
        migrations.AddConstraint(
            model_name="audithead",
            constraint=models.CheckConstraint(condition=models.Q(("id", 1)), name="one_audit_head"),
        ),
        migrations.AddField(
            model_name="calendarlink",
            name="person",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="deadline",
            name="acknowledged_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="deadline",
            name="person",
            field=models.ForeignKey(
                help_text="Reminded in place of the responsible one.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="requested_by",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="deadline",
            name="letter",
            field=models.OneToOneField(
                help_text="Sent at each step until the due time, to nobody else.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                to="core.letter",
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="channel",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="messages",
                to="core.channel",
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="deadline",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="messages",
                to="core.deadline",
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="letter",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="messages",
                to="core.letter",
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="person",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="token",
            name="person",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
                verbose_name="person",
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.CheckConstraint(
                condition=models.Q(("holder", models.F("deputy")), _negated=True), name="deputy_is_not_holder"
            ),
        ),
        migrations.AddField(
            model_name="auditdetails",
            name="erased_by",
            field=models.ForeignKey(
                db_index=False,
                help_text="It has this text's hash.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="core.auditentry",
            ),
        ),
        migrations.AddIndex(
            model_name="deadline",
            index=models.Index(
                condition=models.Q(("closed_at", None)), fields=["due_at"], name="open_deadlines"
            ),
        ),
        migrations.AddConstraint(
            model_name="deadline",
            constraint=models.CheckConstraint(
                condition=models.Q(("repeat_minutes__gt", 0)), name="deadline_repeats"
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                condition=models.Q(("state", "waiting")), fields=["available_at"], name="waiting_messages"
            ),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_current", True)),
                fields=("deadline", "due_at", "step", "nudge", "person"),
                name="one_message_for_a_step",
            ),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_current", True)),
                fields=("deadline", "due_at", "step", "nudge", "channel"),
                name="one_post_for_a_step",
            ),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_current", True)),
                fields=("letter", "step"),
                name="one_letter_for_a_step",
            ),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("channel", None), ("letter", None), ("person__isnull", False)),
                    models.Q(("channel", None), ("letter__isnull", False), ("person", None)),
                    models.Q(("channel__isnull", False), ("letter", None), ("person", None)),
                    _connector="OR",
                ),
                name="message_has_one_recipient",
            ),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("sent_at__isnull", False), ("state", "sent")),
                    models.Q(models.Q(("state", "sent"), _negated=True), ("sent_at", None)),
                    _connector="OR",
                ),
                name="sent_message_has_a_time",
            ),
        ),
    ]
