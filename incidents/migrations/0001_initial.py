import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import core.models.base


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0001_initial"),
        ("notices", "0001_initial"),
        ("register", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Amendment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                ("scope", models.TextField()),
                ("received_at", models.DateTimeField()),
                ("aware_at", models.DateTimeField(null=True)),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="LetterTemplate",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                ("key", models.CharField(max_length=40, unique=True)),
                ("subject", models.CharField(max_length=200, verbose_name="title or subject")),
                ("text", models.TextField(verbose_name="text")),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Assessment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("answers", models.JSONField()),
                (
                    "advised",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (0, "A risk is unlikely"),
                            (1, "There is a risk, but not a high one"),
                            (2, "A high risk is likely"),
                        ]
                    ),
                ),
                ("advice_reasons", models.JSONField()),
                ("enisa_score", models.CharField(max_length=40)),
                (
                    "outcome",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (0, "A risk is unlikely"),
                            (1, "There is a risk, but not a high one"),
                            (2, "A high risk is likely"),
                        ],
                        verbose_name="outcome",
                    ),
                ),
                ("reasoning", models.TextField(verbose_name="reasoning")),
                (
                    "exemption",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("protected", "Art. 34(3)(a): the data was protected, as by encryption"),
                            ("averted", "Art. 34(3)(b): later measures have removed the high risk"),
                            (
                                "disproportionate",
                                "Art. 34(3)(c): telling each person would take disproportionate effort",
                            ),
                        ],
                        max_length=20,
                        verbose_name="exemption",
                    ),
                ),
                (
                    "exemption_evidence",
                    models.TextField(blank=True, verbose_name="evidence for the exemption"),
                ),
                ("no_harm_in", models.JSONField(default=list)),
                ("decided_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "decided_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="DataSet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("controller", "Data that we control"),
                            ("processor", "Data that we process for customers"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "is_by_hand",
                    models.BooleanField(default=False, help_text="It is not only what the register shows."),
                ),
                ("people", models.JSONField(default=list)),
                ("categories", models.JSONField(default=list)),
                ("headcounts", models.JSONField(default=list)),
                (
                    "suggested",
                    models.JSONField(default=dict, editable=False, help_text="What the register last gave."),
                ),
                (
                    "us_elements",
                    models.JSONField(default=list, help_text="Beyond those that its categories count as."),
                ),
                ("are_elements_known", models.BooleanField(default=False)),
                (
                    "amendment",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="incidents.amendment",
                    ),
                ),
                (
                    "assessment",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="incidents.assessment",
                    ),
                ),
                (
                    "customers",
                    models.ManyToManyField(
                        help_text="Those that a person named.", related_name="+", to="register.customer"
                    ),
                ),
                (
                    "legal_entity",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="core.legalentity"
                    ),
                ),
            ],
            options={
                "ordering": ["legal_entity", "role"],
            },
        ),
        migrations.AddField(
            model_name="assessment",
            name="data_set",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="assessments",
                to="incidents.dataset",
            ),
        ),
        migrations.AddField(
            model_name="amendment",
            name="data_sets",
            field=models.ManyToManyField(related_name="+", to="incidents.dataset"),
        ),
        migrations.CreateModel(
            name="Duty",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "key",
                    models.CharField(
                        blank=True, help_text="Which duty it is. Blank if a person added it.", max_length=80
                    ),
                ),
                ("is_follow_up", models.BooleanField(default=False)),
                (
                    "is_retraction",
                    models.BooleanField(
                        default=False, help_text="Once it is done, they count as never told."
                    ),
                ),
                (
                    "recipient",
                    models.CharField(
                        choices=[
                            ("authority", "Notify the supervisory authority"),
                            ("people", "Tell the people affected"),
                            ("customers", "Tell the affected customers"),
                            ("regulator", "Notify a regulator"),
                            ("other", "Notify another party"),
                        ],
                        max_length=30,
                    ),
                ),
                ("recipient_name", models.TextField()),
                ("search_text", core.models.base.DerivedKey(editable=False)),
                ("rule_id", models.CharField(blank=True, max_length=60)),
                ("rule_version", models.PositiveSmallIntegerField(default=0)),
                ("citation", models.TextField()),
                ("checked", models.TextField(blank=True)),
                ("reasons", models.JSONField(default=list)),
                ("is_possible", models.BooleanField(default=False)),
                (
                    "doubt",
                    models.TextField(
                        blank=True, help_text="Why it no longer seems owed. A privacy lead closes it."
                    ),
                ),
                ("limit", models.TextField(blank=True, help_text="The period that governs, in words.")),
                ("starts_at", models.DateTimeField()),
                ("due_at", models.DateTimeField(help_text='Null is "without undue delay".', null=True)),
                ("due_on", models.DateField(help_text="The last day, for a period in days.", null=True)),
                ("target_at", models.DateTimeField(help_text="The due time or, with none, our own target.")),
                ("is_provisional", models.BooleanField(default=False)),
                ("raised_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("filed", "Done"),
                            ("not_required", "Not required"),
                            ("lapsed", "Not owed on the facts"),
                            ("dismissed", "Not a breach"),
                        ],
                        default="open",
                        max_length=20,
                    ),
                ),
                ("closing_reason", models.TextField(blank=True)),
                ("filed_at", models.DateTimeField(null=True)),
                ("filing_method", models.CharField(blank=True, max_length=200)),
                ("filing_reference", models.CharField(blank=True, max_length=200)),
                (
                    "amendment",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="duties",
                        to="incidents.amendment",
                    ),
                ),
                (
                    "customer",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="register.customer",
                    ),
                ),
                (
                    "data_set",
                    models.ForeignKey(
                        help_text="Null needs no personal data.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="duties",
                        to="incidents.dataset",
                    ),
                ),
                (
                    "legal_entity",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="core.legalentity"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="CustomerNotice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("subject", models.TextField()),
                ("text", models.TextField()),
                (
                    "categories",
                    models.JSONField(
                        default=list, help_text="The data that was at risk when it was approved."
                    ),
                ),
                ("reply_to", models.EmailField(max_length=254)),
                ("approved_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "approved_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("letters", models.ManyToManyField(related_name="+", to="core.letter")),
                (
                    "duty",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="notices",
                        to="incidents.duty",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Incident",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                ("reference", models.CharField(editable=False, max_length=40, unique=True)),
                ("title", models.CharField(max_length=200, verbose_name="title")),
                ("search_text", core.models.base.DerivedKey(editable=False)),
                ("is_drill", models.BooleanField(default=False)),
                (
                    "finding",
                    models.CharField(
                        choices=[
                            ("undecided", "Being assessed"),
                            ("awaiting", "Awaiting the provider"),
                            ("breach", "Breach"),
                            ("not_a_breach", "Not a breach"),
                        ],
                        default="undecided",
                        max_length=20,
                    ),
                ),
                ("chase_at", models.DateTimeField(null=True)),
                ("closed_at", models.DateTimeField(null=True)),
                ("began", core.models.base.BoundField(null=True, verbose_name="breach began")),
                ("ended", core.models.base.BoundField(null=True, verbose_name="breach ended")),
                ("provider_knew", core.models.base.BoundField(null=True, verbose_name="provider knew")),
                ("published", core.models.base.BoundField(null=True, verbose_name="notice published")),
                ("received_at", models.DateTimeField(verbose_name="first heard")),
                (
                    "reported_at",
                    models.DateTimeField(
                        editable=False, help_text="First heard, as a person gave it.", null=True
                    ),
                ),
                ("aware_at", models.DateTimeField(null=True, verbose_name="aware")),
                ("discovered_at", models.DateTimeField(null=True, verbose_name="discovered")),
                ("determined_at", models.DateTimeField(null=True, verbose_name="determined to be a breach")),
                ("significant_at", models.DateTimeField(null=True, verbose_name="known to be significant")),
                ("classified_at", models.DateTimeField(null=True, verbose_name="classified as major")),
                (
                    "materiality_determined_at",
                    models.DateTimeField(null=True, verbose_name="determined to be material"),
                ),
                ("extortion_paid_at", models.DateTimeField(null=True, verbose_name="extortion paid")),
                ("description", models.TextField(blank=True, verbose_name="what happened")),
                (
                    "plain_description",
                    models.TextField(blank=True, verbose_name="what happened, in plain words"),
                ),
                ("kinds", models.JSONField(default=list)),
                ("consequences", models.TextField(blank=True, verbose_name="likely consequences")),
                ("measures", models.TextField(blank=True, verbose_name="measures taken or proposed")),
                ("advice", models.TextField(blank=True, verbose_name="what people can do")),
                ("delay_reason", models.TextField(blank=True, verbose_name="reasons for any delay")),
                (
                    "answers",
                    models.JSONField(
                        default=dict, help_text="To the further questions of authorities' forms."
                    ),
                ),
                (
                    "legal_entity",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="core.legalentity",
                        verbose_name="legal entity",
                    ),
                ),
                ("members", models.ManyToManyField(related_name="+", to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name="ExposureCopy",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("data", models.JSONField()),
                ("fingerprint", models.CharField(max_length=64)),
                ("taken_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "notice",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="exposure_copies",
                        to="notices.notice",
                    ),
                ),
                (
                    "reading",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="notices.reading"
                    ),
                ),
                (
                    "incident",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="exposures",
                        to="incidents.incident",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="duty",
            name="incident",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="duties", to="incidents.incident"
            ),
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("aware", "Confirmed a breach, and when we became aware"),
                            ("awaiting", "Decided to await the provider, and when to chase"),
                            ("not_a_breach", "Decided that this is not a breach"),
                            ("first_heard", "Corrected when we first heard"),
                            ("event", "Set a time that clocks count from"),
                            ("assessed", "Assessed the risk"),
                            ("widened", "More was found to be at risk"),
                            ("duty_added", "Added a duty"),
                            ("not_required", "Decided that a notice is not required"),
                            ("lapsed", "Closed what the facts no longer require"),
                            ("issued", "Issued a report"),
                            ("approved", "Approved notices to customers"),
                            ("filed", "Recorded a notification"),
                            ("duty_reopened", "Reopened a duty"),
                            ("closed", "Closed the incident"),
                            ("reopened", "Reopened the incident"),
                        ],
                        max_length=20,
                    ),
                ),
                ("about", models.TextField(blank=True)),
                ("moment", models.DateTimeField(help_text="The time that it set.", null=True)),
                ("reason", models.TextField(blank=True)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "amendment",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="decisions",
                        to="incidents.amendment",
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("exposures", models.ManyToManyField(related_name="+", to="incidents.exposurecopy")),
                (
                    "incident",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="decisions",
                        to="incidents.incident",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.AddField(
            model_name="dataset",
            name="incident",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="data_sets", to="incidents.incident"
            ),
        ),
        migrations.AddField(
            model_name="amendment",
            name="incident",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="amendments",
                to="incidents.incident",
            ),
        ),
        migrations.CreateModel(
            name="Note",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField(blank=True, verbose_name="note")),
                ("file", core.models.base.StoredFileField(blank=True, max_length=64)),
                ("file_name", models.CharField(blank=True, max_length=255)),
                ("is_privileged", models.BooleanField(default=False, verbose_name="legally privileged")),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "incident",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="notes",
                        to="incidents.incident",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.AddField(
            model_name="duty",
            name="receipt",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="incidents.note"
            ),
        ),
        migrations.CreateModel(
            name="PlaybookTask",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                (
                    "step",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (1, "Investigate"),
                            (2, "Contain"),
                            (3, "Assess"),
                            (4, "Decide"),
                            (5, "Notify"),
                            (6, "Follow up"),
                            (7, "Close"),
                        ],
                        default=1,
                        verbose_name="step",
                    ),
                ),
                ("title", models.CharField(max_length=200, verbose_name="task")),
                ("guidance", models.TextField(blank=True, verbose_name="guidance")),
                (
                    "occasion",
                    models.CharField(
                        choices=[
                            ("any", "Every incident"),
                            ("provider", "A leak at a provider"),
                            ("received", "We may have received someone else's data"),
                            ("own", "An incident with no provider's notice"),
                        ],
                        default="any",
                        max_length=20,
                        verbose_name="applies to",
                    ),
                ),
                ("is_removed", models.BooleanField(default=False)),
                (
                    "holder",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="held by",
                    ),
                ),
            ],
            options={
                "ordering": ["step", "pk"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Report",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("duty_key", models.CharField(help_text="Reports to one authority share it.", max_length=80)),
                ("addressee", models.TextField()),
                ("number", models.PositiveSmallIntegerField()),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("first", "First notification"),
                            ("follow_up", "Follow-up"),
                            ("final", "Final report"),
                            ("withdrawal", "Withdrawal"),
                        ],
                        max_length=20,
                    ),
                ),
                ("data", models.JSONField(editable=False, help_text="What is attached to the file.")),
                ("file", core.models.base.StoredFileField(max_length=64)),
                ("media_type", models.CharField(max_length=50)),
                ("audit_sequence", models.PositiveBigIntegerField()),
                ("audit_hash", models.CharField(max_length=64)),
                ("audit_signature", models.CharField(blank=True, max_length=128)),
                ("issued_at", models.DateTimeField()),
                (
                    "incident",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="reports",
                        to="incidents.incident",
                    ),
                ),
                (
                    "issued_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "legal_entity",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="core.legalentity"
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.AddField(
            model_name="duty",
            name="filed_report",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="filings",
                to="incidents.report",
            ),
        ),
        migrations.CreateModel(
            name="StandingDuty",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                ("recipient_name", models.CharField(max_length=200, verbose_name="whom to tell")),
                ("source", models.CharField(max_length=200, verbose_name="source")),
                ("amount", models.PositiveSmallIntegerField(blank=True, null=True, verbose_name="within")),
                (
                    "unit",
                    models.CharField(
                        choices=[
                            ("hours", "hours"),
                            ("days", "days"),
                            ("business_days", "business days"),
                            ("undue_delay", "without undue delay"),
                        ],
                        default="hours",
                        max_length=20,
                        verbose_name="unit",
                    ),
                ),
                (
                    "counts_from",
                    models.CharField(
                        choices=[("discovered", "When we first heard"), ("aware", "Awareness of a breach")],
                        default="discovered",
                        max_length=20,
                        verbose_name="counted from",
                    ),
                ),
                ("is_active", models.BooleanField(default=True, verbose_name="in force")),
                (
                    "legal_entity",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="core.legalentity",
                        verbose_name="legal entity",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Task",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                (
                    "step",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (1, "Investigate"),
                            (2, "Contain"),
                            (3, "Assess"),
                            (4, "Decide"),
                            (5, "Notify"),
                            (6, "Follow up"),
                            (7, "Close"),
                        ],
                        default=1,
                        verbose_name="step",
                    ),
                ),
                ("title", models.CharField(max_length=200, verbose_name="task")),
                ("guidance", models.TextField(blank=True, verbose_name="guidance")),
                ("outcome", models.TextField(blank=True, verbose_name="what was done")),
                ("done_at", models.DateTimeField(null=True)),
                (
                    "done_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "holder",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="held by",
                    ),
                ),
                (
                    "incident",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tasks",
                        to="incidents.incident",
                    ),
                ),
                (
                    "origin",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="incidents.playbooktask",
                    ),
                ),
            ],
            options={
                "ordering": ["step", "pk"],
                "abstract": False,
            },
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("exemption", ""), models.Q(("exemption_evidence", ""), _negated=True), _connector="OR"
                ),
                name="exemption_has_evidence",
            ),
        ),
        migrations.AddConstraint(
            model_name="incident",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("finding", "awaiting"), _negated=True),
                    ("chase_at__isnull", False),
                    _connector="OR",
                ),
                name="awaited_provider_is_chased",
            ),
        ),
        migrations.AddConstraint(
            model_name="dataset",
            constraint=models.UniqueConstraint(
                fields=("incident", "legal_entity", "role"), name="data_set_is_unique"
            ),
        ),
        migrations.AddConstraint(
            model_name="note",
            constraint=models.CheckConstraint(
                condition=models.Q(("file", ""), ("text", ""), _negated=True), name="note_is_not_empty"
            ),
        ),
        migrations.AddConstraint(
            model_name="report",
            constraint=models.UniqueConstraint(fields=("incident", "number"), name="report_number_is_unique"),
        ),
        migrations.AddIndex(
            model_name="duty",
            index=models.Index(
                condition=models.Q(("state", "open")), fields=["target_at"], name="open_duties"
            ),
        ),
        migrations.AddConstraint(
            model_name="duty",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "open"), models.Q(("key", ""), _negated=True)),
                fields=("incident", "legal_entity", "key", "is_follow_up"),
                name="one_open_duty",
            ),
        ),
        migrations.AddConstraint(
            model_name="duty",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("filed_at__isnull", False), ("state", "filed")),
                    models.Q(models.Q(("state", "filed"), _negated=True), ("filed_at", None)),
                    _connector="OR",
                ),
                name="filed_duty_has_a_time",
            ),
        ),
    ]
