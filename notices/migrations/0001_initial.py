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
                (
                    "url",
                    models.CharField(blank=True, help_text="Blank unless we may fetch it.", max_length=2000),
                ),
                (
                    "sender",
                    models.CharField(blank=True, help_text="A forwarded mail's first one.", max_length=200),
                ),
                ("published_at", models.DateTimeField(null=True)),
                ("received_at", models.DateTimeField(db_index=True)),
                (
                    "is_revision_unchecked",
                    models.BooleanField(
                        db_index=True, default=False, help_text="It came after a person had acted."
                    ),
                ),
                ("is_drill", models.BooleanField(default=False)),
                ("is_outage", models.BooleanField(default=False)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Awaiting a decision"),
                            ("asked", "Awaiting the provider's answer"),
                            ("incident", "Incident opened"),
                            ("not_affected", "Not affected"),
                            ("filed", "Filed: not about security"),
                            ("backlog", "Filed: older than its source"),
                            ("unrelated", "Filed: names nothing that we use"),
                        ],
                        db_index=True,
                        default="waiting",
                        max_length=20,
                    ),
                ),
                ("search_text", core.models.base.DerivedKey(editable=False)),
                ("is_security", models.BooleanField(default=False)),
                (
                    "worst",
                    models.PositiveSmallIntegerField(
                        default=0, help_text="Kept up to date until it is decided."
                    ),
                ),
                (
                    "deadline",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="core.deadline",
                    ),
                ),
                (
                    "first_account",
                    models.ForeignKey(
                        help_text="The notice that it is grouped under.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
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
                ("components", models.JSONField(default=list)),
                (
                    "is_about_software",
                    models.BooleanField(
                        verbose_name="It is an advisory about software, not a provider's incident"
                    ),
                ),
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
                ("other_conditions", models.TextField(blank=True, verbose_name="Other conditions")),
                ("data_named", models.JSONField(default=list)),
                ("data_denied", models.JSONField(default=list)),
                (
                    "crossed_tenants",
                    models.BooleanField(verbose_name="Data may have crossed between customers"),
                ),
                (
                    "concerns_stored_data",
                    models.BooleanField(verbose_name="Data that the provider had stored was reached"),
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
                    "earlier_text",
                    models.TextField(
                        blank=True, help_text="If it was read from a page: what that said before."
                    ),
                ),
                (
                    "original",
                    core.models.base.StoredFileField(
                        help_text="The SHA-256 of the file that it came in.", max_length=64
                    ),
                ),
                (
                    "is_original_secret",
                    models.BooleanField(default=False, help_text="A webhook's body may hold a token."),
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
            name="Source",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("mailbox", "Mailbox"),
                            ("blog", "Blog or bulletin feed"),
                            ("status", "Status feed"),
                            ("page", "Trust or security page"),
                            ("terms", "Terms page"),
                            ("subprocessors", "Subprocessor page"),
                            ("csaf", "CSAF feed"),
                            ("webhook", "Webhook"),
                        ],
                        max_length=20,
                    ),
                ),
                ("name", models.CharField(max_length=200, verbose_name="name")),
                ("url", models.CharField(blank=True, max_length=2000, verbose_name="address")),
                ("minutes", models.PositiveIntegerField(default=60, verbose_name="minutes between polls")),
                ("folder", models.CharField(blank=True, max_length=200, verbose_name="folder")),
                ("username", models.CharField(blank=True, max_length=200, verbose_name="user name")),
                ("token_url", models.CharField(blank=True, max_length=2000, verbose_name="token address")),
                ("client_id", models.CharField(blank=True, max_length=200, verbose_name="client ID")),
                ("oauth_scope", models.CharField(blank=True, max_length=2000, verbose_name="scope")),
                ("sealed_secrets", models.TextField(editable=False)),
                (
                    "token_hash",
                    models.CharField(db_index=True, editable=False, help_text="A webhook's.", max_length=64),
                ),
                ("is_paused", models.BooleanField(default=False)),
                ("removed_at", models.DateTimeField(null=True)),
                ("search_text", core.models.base.DerivedKey(editable=False)),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="owner",
                    ),
                ),
                ("providers", models.ManyToManyField(related_name="sources", to="vendors.provider")),
            ],
            options={
                "ordering": ["search_text", "pk"],
            },
        ),
        migrations.AddField(
            model_name="notice",
            name="source",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="notices",
                to="notices.source",
            ),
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
                (
                    "streams_seen",
                    models.JSONField(
                        default=list, help_text="The period's calls in the window, at the time."
                    ),
                ),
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
            name="Watch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("ends_at", models.DateTimeField(null=True)),
                (
                    "next_at",
                    models.DateTimeField(db_index=True, help_text="Null while it is not polled.", null=True),
                ),
                ("leased_until", models.DateTimeField(null=True)),
                (
                    "memory",
                    models.JSONField(
                        default=dict, help_text="What has been seen, in its collector's own terms."
                    ),
                ),
                (
                    "has_caught_up",
                    models.BooleanField(default=False, help_text="What it held at the start has been read."),
                ),
                ("succeeded_at", models.DateTimeField(null=True)),
                ("failures", models.PositiveIntegerField(default=0, help_text="In a row.")),
                ("error", models.TextField(blank=True)),
                ("warning", models.TextField(blank=True)),
                (
                    "deadline",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="core.deadline",
                    ),
                ),
                (
                    "notice",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="watch",
                        to="notices.notice",
                    ),
                ),
                (
                    "source",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="watch",
                        to="notices.source",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Question",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("subject", models.CharField(max_length=250)),
                ("text", models.TextField()),
                (
                    "address",
                    models.EmailField(
                        blank=True, help_text="Blank if the person sent it themselves.", max_length=254
                    ),
                ),
                ("chase_at", models.DateTimeField()),
                (
                    "exposure",
                    models.JSONField(
                        editable=False, help_text="A copy of what was at risk when it was asked."
                    ),
                ),
                ("asked_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("answer", models.TextField(blank=True)),
                ("closed_at", models.DateTimeField(null=True)),
                (
                    "asked_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "deadline",
                    models.OneToOneField(
                        editable=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="core.deadline",
                    ),
                ),
                (
                    "letter",
                    models.OneToOneField(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="core.letter",
                    ),
                ),
                (
                    "notice",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="questions",
                        to="notices.notice",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("closed_at", None)), fields=("notice",), name="one_open_question"
                    )
                ],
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
                    "file",
                    core.models.base.StoredFileField(help_text="The SHA-256 of its memo.", max_length=64),
                ),
                ("media_type", models.CharField(max_length=40)),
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
        migrations.AddConstraint(
            model_name="source",
            constraint=models.CheckConstraint(condition=models.Q(("minutes__gt", 0)), name="source_pauses"),
        ),
        migrations.AddConstraint(
            model_name="watch",
            constraint=models.CheckConstraint(
                condition=models.Q(("source", None), ("notice", None), _connector="XOR"),
                name="watch_has_one_subject",
            ),
        ),
    ]
