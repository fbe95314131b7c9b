import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import core.models.base


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0001_initial"),
        ("register", "0001_initial"),
        ("vendors", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Notice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "identity",
                    models.CharField(
                        help_text="The hash of its source and ID, or else of its words.",
                        max_length=64,
                        unique=True,
                    ),
                ),
                ("title", models.CharField(max_length=200)),
                ("text", models.TextField(help_text="That of its newest revision.")),
                ("published_at", models.DateTimeField(null=True)),
                ("received_at", models.DateTimeField()),
                (
                    "is_revision_unchecked",
                    models.BooleanField(default=False, help_text="It came after a person had acted."),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Awaiting a decision"),
                            ("incident", "Incident opened"),
                            ("not_affected", "Not affected"),
                            ("filed", "Filed: not about security"),
                        ],
                        default="waiting",
                        max_length=20,
                    ),
                ),
                ("search_text", core.models.base.DerivedKey(editable=False)),
                (
                    "deadline",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="core.deadline",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Reading",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("is_security", models.BooleanField(verbose_name="It reports a security incident")),
                ("other_providers", models.JSONField(default=list)),
                ("services", models.JSONField(default=list)),
                ("model_names", models.JSONField(default=list)),
                ("regions", models.JSONField(default=list)),
                ("window_start", core.models.base.BoundField(null=True)),
                ("window_end", core.models.base.BoundField(null=True)),
                ("prompts_longer_than", models.PositiveIntegerField(null=True)),
                (
                    "condition_direction",
                    models.CharField(
                        choices=[
                            ("received", "Those prompts received other customers' data"),
                            ("sent", "Those prompts were the ones exposed"),
                            ("unclear", "Unclear, so it rules nothing out"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "crossed_tenants",
                    models.BooleanField(verbose_name="Data may have crossed between customers"),
                ),
                (
                    "concerns_account",
                    models.BooleanField(verbose_name="Account details or credentials were affected"),
                ),
                (
                    "content_denial",
                    models.TextField(blank=True, verbose_name="Denial that content was affected"),
                ),
                ("evidence", models.JSONField(default=dict)),
                ("notes", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "confirmed_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "notice",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="readings",
                        to="notices.notice",
                    ),
                ),
                (
                    "provider",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="vendors.provider",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField()),
                (
                    "original",
                    models.CharField(help_text="The SHA-256 of the file that it came in.", max_length=64),
                ),
                ("updated_at", models.DateTimeField(help_text="As its publisher gives it.", null=True)),
                ("received_at", models.DateTimeField()),
                (
                    "notice",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="revisions",
                        to="notices.notice",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="VerdictOverride",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sent", models.CharField(max_length=20)),
                ("reason", models.TextField()),
                ("decided_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "decided_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "notice",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="overrides",
                        to="notices.notice",
                    ),
                ),
                (
                    "period",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="register.flowperiod",
                    ),
                ),
                (
                    "reading",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="notices.reading"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="NotAffectedDecision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("reason", models.TextField()),
                ("exposure", models.JSONField(help_text="A copy of what the decision rested on.")),
                ("decided_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("reopened_at", models.DateTimeField(null=True)),
                (
                    "decided_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "notice",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="decisions",
                        to="notices.notice",
                    ),
                ),
                (
                    "reading",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="notices.reading"
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("reopened_at", None)),
                        fields=("notice",),
                        name="one_standing_decision",
                    )
                ],
            },
        ),
    ]
