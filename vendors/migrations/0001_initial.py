import secrets

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import core.models.base


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Attachment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                ("name", models.CharField(max_length=255)),
                (
                    "digest",
                    core.models.base.StoredFileField(
                        help_text="The SHA-256 that it is stored under.", max_length=64
                    ),
                ),
                ("size", models.PositiveIntegerField()),
                ("added_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("removed_at", models.DateTimeField(null=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Contract",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                ("title", models.CharField(max_length=200, verbose_name="title")),
                ("search_text", core.models.base.DerivedKey(editable=False)),
                ("starts_on", models.DateField()),
                ("ends_on", models.DateField(null=True)),
            ],
            options={
                "ordering": ["starts_on", "pk"],
            },
        ),
        migrations.CreateModel(
            name="Template",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                ("name", models.CharField(max_length=200, verbose_name="name")),
                ("key", core.models.base.DerivedKey(editable=False, unique=True)),
                ("is_built_in", models.BooleanField(default=False)),
            ],
            options={
                "ordering": ["-is_built_in", "key"],
            },
        ),
        migrations.CreateModel(
            name="ContractDocument",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("proposals", models.JSONField(default=dict, editable=False)),
                ("problem", models.TextField(blank=True, help_text="Why it could not be read.")),
                (
                    "awaits_reading",
                    models.BooleanField(default=False, help_text="It came after some terms were recorded."),
                ),
                (
                    "attachment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="vendors.attachment"
                    ),
                ),
                (
                    "contract",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="documents",
                        to="vendors.contract",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Provider",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                ("name", models.CharField(max_length=200, verbose_name="name")),
                ("key", core.models.base.DerivedKey(editable=False)),
                ("aliases", models.JSONField(blank=True, default=list, verbose_name="other names")),
                ("domains", models.JSONField(blank=True, default=list, verbose_name="web domains")),
                (
                    "components",
                    models.JSONField(blank=True, default=list, verbose_name="software that it runs"),
                ),
                (
                    "notice_source",
                    models.CharField(
                        blank=True, max_length=200, verbose_name="another way that its notices reach us"
                    ),
                ),
                ("catalogue_name", models.CharField(blank=True, editable=False, max_length=200)),
                ("search_text", core.models.base.DerivedKey(editable=False)),
                (
                    "merged_into",
                    models.ForeignKey(
                        help_text="It is kept for its history.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="duplicates",
                        to="vendors.provider",
                    ),
                ),
            ],
            options={
                "ordering": ["key"],
            },
        ),
        migrations.CreateModel(
            name="ModelAlias",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                ("alias", models.CharField(max_length=200, verbose_name="our name for it")),
                ("key", core.models.base.DerivedKey(editable=False)),
                ("model", models.CharField(max_length=200, verbose_name="the model behind it")),
                (
                    "provider",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="model_aliases",
                        to="vendors.provider",
                    ),
                ),
            ],
            options={
                "ordering": ["key"],
            },
        ),
        migrations.AddField(
            model_name="contract",
            name="provider",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="contracts", to="vendors.provider"
            ),
        ),
        migrations.CreateModel(
            name="Certificate",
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
                            ("iso_27001", "ISO/IEC 27001"),
                            ("iso_27701", "ISO/IEC 27701"),
                            ("iso_42001", "ISO/IEC 42001"),
                            ("soc_2", "SOC 2 report"),
                            ("framework", "Data Privacy Framework"),
                            ("other", "Another kind"),
                        ],
                        max_length=20,
                        verbose_name="kind",
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=200, verbose_name="details")),
                ("holder", models.CharField(blank=True, max_length=200, verbose_name="certified entity")),
                ("checked_on", models.DateField(default=django.utils.timezone.localdate)),
                ("expires_on", models.DateField(help_text="Its last day.")),
                (
                    "covers_uk",
                    models.BooleanField(default=False, verbose_name="it has joined the UK Extension"),
                ),
                ("covers_staff_data", models.BooleanField(default=False, verbose_name="it covers HR data")),
                (
                    "is_withdrawn",
                    models.BooleanField(default=False, verbose_name="withdrawn, or no longer relied on"),
                ),
                (
                    "attachment",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="vendors.attachment",
                    ),
                ),
                (
                    "provider",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="certificates",
                        to="vendors.provider",
                    ),
                ),
            ],
            options={
                "ordering": ["-expires_on", "-pk"],
            },
        ),
        migrations.CreateModel(
            name="Questionnaire",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "draft",
                    models.JSONField(
                        default=dict,
                        editable=False,
                        help_text="What the vendor has typed and not yet sent, by field.",
                    ),
                ),
                (
                    "previous",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="renewals",
                        to="vendors.questionnaire",
                    ),
                ),
                (
                    "provider",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="questionnaires",
                        to="vendors.provider",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                ("email", models.EmailField(max_length=254, verbose_name="their email address")),
                ("message", models.TextField(blank=True, verbose_name="message")),
                ("nonce", models.CharField(default=secrets.token_hex, editable=False, max_length=64)),
                ("invited_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_at", models.DateTimeField()),
                ("revoked_at", models.DateTimeField(null=True)),
                ("submitted_at", models.DateTimeField(null=True)),
                ("respondent", models.CharField(blank=True, max_length=200)),
                (
                    "receipt",
                    models.JSONField(default=list, editable=False, help_text="A copy of what was sent."),
                ),
                (
                    "deadline",
                    models.OneToOneField(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="core.deadline",
                    ),
                ),
                (
                    "invited_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "questionnaire",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="invitations",
                        to="vendors.questionnaire",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="FollowUp",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                ("question", models.CharField(max_length=80)),
                ("text", models.TextField()),
                (
                    "is_sent",
                    models.BooleanField(
                        default=False, help_text="Until it is, the vendor's link does not show it."
                    ),
                ),
                ("reply", models.TextField(blank=True)),
                ("is_reply_by_staff", models.BooleanField(default=False)),
                (
                    "questionnaire",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="follow_ups",
                        to="vendors.questionnaire",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Evidence",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "question",
                    models.CharField(
                        blank=True, help_text="Blank for an imported spreadsheet.", max_length=80
                    ),
                ),
                ("is_from_link", models.BooleanField(default=False)),
                (
                    "attachment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="vendors.attachment"
                    ),
                ),
                (
                    "questionnaire",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="evidence",
                        to="vendors.questionnaire",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Answer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                ("question", models.CharField(max_length=80)),
                ("values", models.JSONField(default=dict)),
                ("text", models.TextField(blank=True)),
                (
                    "origin",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("link", "The vendor, through its link"),
                            ("spreadsheet", "The vendor, in a spreadsheet"),
                            ("imported", "An imported spreadsheet"),
                            ("staff", "Our own research"),
                        ],
                        max_length=20,
                    ),
                ),
                ("source", models.TextField(blank=True)),
                ("source_date", models.DateField(null=True)),
                (
                    "is_carried",
                    models.BooleanField(
                        default=False, help_text="It is last time's, and nobody has confirmed it."
                    ),
                ),
                (
                    "displaced",
                    models.JSONField(
                        default=dict, help_text="What we had recorded before the vendor answered."
                    ),
                ),
                (
                    "mark",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("clear", "Clear"),
                            ("vague", "Vague"),
                            ("unacceptable", "Unacceptable"),
                            ("missing", "Missing"),
                        ],
                        max_length=20,
                    ),
                ),
                ("mark_note", models.TextField(blank=True)),
                (
                    "marked_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "questionnaire",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="answers",
                        to="vendors.questionnaire",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Service",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                ("name", models.CharField(max_length=200, verbose_name="name")),
                ("key", core.models.base.DerivedKey(editable=False)),
                ("aliases", models.JSONField(blank=True, default=list, verbose_name="other names")),
                (
                    "is_umbrella",
                    models.BooleanField(default=False, verbose_name="overlaps the provider's other services"),
                ),
                (
                    "provider",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="services",
                        to="vendors.provider",
                    ),
                ),
            ],
            options={
                "ordering": ["key"],
            },
        ),
        migrations.CreateModel(
            name="SubprocessorLink",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                (
                    "service",
                    models.CharField(blank=True, max_length=200, verbose_name="the subprocessor's service"),
                ),
                ("purpose", models.TextField(blank=True, verbose_name="purpose")),
                ("locations", models.TextField(blank=True, verbose_name="locations")),
                ("starts_on", models.DateField(blank=True, null=True, verbose_name="from")),
                ("ends_on", models.DateField(blank=True, null=True, verbose_name="to")),
                ("first_seen_at", models.DateTimeField(auto_now_add=True)),
                (
                    "provider",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="subprocessor_links",
                        to="vendors.provider",
                    ),
                ),
                (
                    "subprocessor",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="vendors.provider",
                        verbose_name="subprocessor",
                    ),
                ),
            ],
            options={
                "ordering": ["subprocessor__key", "pk"],
            },
        ),
        migrations.CreateModel(
            name="SubprocessorList",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                (
                    "dated",
                    models.DateField(
                        help_text="When it was announced. The objection period counts from then."
                    ),
                ),
                ("entries", models.JSONField(editable=False)),
                ("warnings", models.JSONField(default=list, editable=False)),
                ("imported_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("applied_at", models.DateTimeField(null=True)),
                ("discarded_at", models.DateTimeField(null=True)),
                ("added", models.JSONField(default=list)),
                ("removed", models.JSONField(default=list)),
                ("changed", models.JSONField(default=list)),
                ("awaits_response", models.BooleanField(default=False)),
                (
                    "response",
                    models.CharField(
                        blank=True,
                        choices=[("no_objection", "We do not object"), ("objected", "We have objected")],
                        max_length=20,
                        verbose_name="our response",
                    ),
                ),
                ("response_note", models.TextField(blank=True, verbose_name="reasons, or how we objected")),
                ("responded_at", models.DateTimeField(null=True)),
                (
                    "attachment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="vendors.attachment"
                    ),
                ),
                (
                    "provider",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="subprocessor_lists",
                        to="vendors.provider",
                    ),
                ),
                (
                    "responded_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-dated", "-pk"],
            },
        ),
        migrations.CreateModel(
            name="TemplateVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("data", models.JSONField(default=list)),
                (
                    "template",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="versions",
                        to="vendors.template",
                    ),
                ),
            ],
            options={
                "ordering": ["-number"],
            },
        ),
        migrations.AddField(
            model_name="questionnaire",
            name="template",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="questionnaires",
                to="vendors.templateversion",
            ),
        ),
        migrations.CreateModel(
            name="Term",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                ("key", models.CharField(editable=False, max_length=40)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("unread", "Not yet read"),
                            ("stated", "Stated"),
                            ("not_stated", "Not stated"),
                        ],
                        default="unread",
                        max_length=20,
                        verbose_name="the contract",
                    ),
                ),
                ("values", models.JSONField(default=dict)),
                ("clause", models.CharField(blank=True, max_length=200, verbose_name="clause")),
                ("wording", models.TextField(blank=True, verbose_name="wording")),
                (
                    "weighed",
                    models.JSONField(
                        default=list, help_text="The ids of the documents whose proposal a person has seen."
                    ),
                ),
                (
                    "is_inherited",
                    models.BooleanField(
                        default=False, help_text="It follows the version that this one amends."
                    ),
                ),
                (
                    "contract",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="terms",
                        to="vendors.contract",
                    ),
                ),
                (
                    "read_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="provider",
            constraint=models.UniqueConstraint(
                condition=models.Q(("merged_into", None)), fields=("key",), name="provider_is_unique"
            ),
        ),
        migrations.AddConstraint(
            model_name="modelalias",
            constraint=models.UniqueConstraint(fields=("provider", "key"), name="model_alias_is_unique"),
        ),
        migrations.AddConstraint(
            model_name="contract",
            constraint=models.CheckConstraint(
                condition=models.Q(("ends_on__gte", models.F("starts_on"))), name="contract_ends_after_start"
            ),
        ),
        migrations.AddConstraint(
            model_name="invitation",
            constraint=models.UniqueConstraint(
                condition=models.Q(("revoked_at", None)),
                fields=("questionnaire",),
                name="one_link_for_a_questionnaire",
            ),
        ),
        migrations.AddConstraint(
            model_name="answer",
            constraint=models.UniqueConstraint(fields=("questionnaire", "question"), name="answer_is_unique"),
        ),
        migrations.AddConstraint(
            model_name="answer",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("origin", "staff"), _negated=True),
                    models.Q(models.Q(("source", ""), _negated=True), ("source_date__isnull", False)),
                    _connector="OR",
                ),
                name="researched_answer_has_a_source",
            ),
        ),
        migrations.AddConstraint(
            model_name="service",
            constraint=models.UniqueConstraint(fields=("provider", "key"), name="service_is_unique"),
        ),
        migrations.AddConstraint(
            model_name="subprocessorlink",
            constraint=models.CheckConstraint(
                condition=models.Q(("provider", models.F("subprocessor")), _negated=True),
                name="link_joins_two_providers",
            ),
        ),
        migrations.AddConstraint(
            model_name="subprocessorlink",
            constraint=models.CheckConstraint(
                condition=models.Q(("ends_on__gte", models.F("starts_on"))), name="link_ends_after_start"
            ),
        ),
        migrations.AddConstraint(
            model_name="templateversion",
            constraint=models.UniqueConstraint(fields=("template", "number"), name="version_is_unique"),
        ),
        migrations.AddConstraint(
            model_name="term",
            constraint=models.UniqueConstraint(fields=("contract", "key"), name="term_is_unique"),
        ),
    ]
