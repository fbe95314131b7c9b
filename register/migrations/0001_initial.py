import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import core.models.base
import register.models.features


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0001_initial"),
        ("vendors", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="CanaryKey",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("value", models.CharField(max_length=64)),
            ],
        ),
        migrations.CreateModel(
            name="Customer",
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
                ("address", models.TextField(blank=True, verbose_name="address")),
                (
                    "is_use_known",
                    models.BooleanField(
                        default=False, verbose_name="the features listed are all that it uses"
                    ),
                ),
                ("extras", models.JSONField(default=dict)),
                ("search_text", core.models.base.DerivedKey(editable=False)),
            ],
            options={
                "ordering": ["key"],
            },
        ),
        migrations.CreateModel(
            name="UsageBatch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("forget_at", models.DateTimeField(db_index=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="UsageNews",
            fields=[
                ("day", models.DateField(primary_key=True, serialize=False)),
            ],
        ),
        migrations.CreateModel(
            name="Attestation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("complete_since", models.DateField(verbose_name="complete since")),
                ("attested_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "attested_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="CustomerId",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                ("value", models.CharField(max_length=200, unique=True)),
                (
                    "customer",
                    models.ForeignKey(
                        help_text="Null is no customer, like a test account.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="register.customer",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="DataCategory",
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
                ("aliases", models.JSONField(blank=True, default=list)),
                ("search_text", core.models.base.DerivedKey(editable=False)),
                (
                    "is_classified",
                    models.BooleanField(default=False, help_text="Until it is, it counts as personal data."),
                ),
                ("is_personal", models.BooleanField(default=True, verbose_name="personal data")),
                ("is_special", models.BooleanField(default=False, verbose_name="special category (Art. 9)")),
                (
                    "is_criminal",
                    models.BooleanField(
                        default=False, verbose_name="criminal convictions or offences (Art. 10)"
                    ),
                ),
                ("is_high_risk", models.BooleanField(default=False, verbose_name="otherwise high risk")),
                (
                    "us_element",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("ssn", "Social Security number"),
                            ("state_id", "Driver's licence or state ID"),
                            ("financial_account", "Financial account or card"),
                            ("medical", "Medical information"),
                            ("health_insurance", "Health insurance"),
                            ("biometric", "Biometric data"),
                            ("credentials", "Online credentials"),
                            ("passport", "Passport number"),
                            ("tax_id", "Tax ID"),
                            ("date_of_birth", "Date of birth"),
                            ("genetic", "Genetic data"),
                        ],
                        max_length=30,
                        verbose_name="counts in US law as",
                    ),
                ),
            ],
            options={
                "ordering": ["key"],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("is_personal", True),
                            models.Q(
                                ("is_classified", True),
                                ("is_criminal", False),
                                ("is_high_risk", False),
                                ("is_special", False),
                                ("us_element", ""),
                            ),
                            _connector="OR",
                        ),
                        name="flagged_category_is_personal",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Feature",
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
                ("former_names", models.JSONField(default=list, editable=False)),
                ("owner", models.CharField(blank=True, max_length=200, verbose_name="owner")),
                ("owner_email", models.EmailField(blank=True, max_length=254, verbose_name="owner's email")),
                ("purpose", models.TextField(blank=True, verbose_name="purpose")),
                (
                    "dpia_status",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("not_needed", "Not needed"),
                            ("needed", "Needed"),
                            ("in_progress", "In progress"),
                            ("done", "Done"),
                        ],
                        max_length=20,
                        verbose_name="DPIA",
                    ),
                ),
                (
                    "next_review",
                    models.DateField(
                        default=register.models.features.a_year_from_today, verbose_name="next review"
                    ),
                ),
                ("search_text", core.models.base.DerivedKey(editable=False)),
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
                "ordering": ["key"],
            },
        ),
        migrations.CreateModel(
            name="ControlCheck",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "control",
                    models.CharField(
                        choices=[
                            ("minimise", "Sends only what the task needs"),
                            ("redact", "Redacts before the call"),
                            ("isolate", "Isolates by customer"),
                            ("contract", "Has contract terms in writing"),
                            ("check_output", "Checks output for foreign data"),
                            ("response_plan", "Has a response plan"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("in_place", "In place"),
                            ("partly", "Partly"),
                            ("missing", "Missing"),
                            ("not_needed", "Not needed"),
                        ],
                        max_length=20,
                        verbose_name="status",
                    ),
                ),
                ("evidence", models.TextField(verbose_name="evidence")),
                ("checked_on", models.DateField(verbose_name="checked on")),
                (
                    "checked_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "feature",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="checks",
                        to="register.feature",
                    ),
                ),
            ],
            options={
                "ordering": ["checked_on", "pk"],
            },
        ),
        migrations.CreateModel(
            name="Flow",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("service", models.CharField(blank=True, max_length=200, verbose_name="service")),
                ("model", models.CharField(blank=True, max_length=200, verbose_name="model")),
                ("region", models.CharField(blank=True, max_length=200, verbose_name="region")),
                ("route_key", core.models.base.DerivedKey(editable=False)),
                ("search_text", core.models.base.DerivedKey(editable=False)),
                (
                    "feature",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="flows",
                        to="register.feature",
                    ),
                ),
                (
                    "merged_into",
                    models.ForeignKey(
                        help_text="Its provider was a duplicate.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="register.flow",
                    ),
                ),
                (
                    "provider",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="flows",
                        to="vendors.provider",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="FlowPeriod",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("starts_on", models.DateField(help_text="Inclusive. Null is unknown.", null=True)),
                ("ends_on", models.DateField(help_text="Inclusive. Null is still running.", null=True)),
                (
                    "role",
                    models.CharField(
                        blank=True,
                        choices=[("controller", "Controller"), ("processor", "Processor")],
                        max_length=20,
                        verbose_name="our role",
                    ),
                ),
                ("people", models.JSONField(default=list)),
                ("longest_prompt", models.PositiveIntegerField(null=True)),
                ("headcounts", models.JSONField(default=list)),
                ("data_fields", models.JSONField(default=list)),
                ("flow_purpose", models.TextField(blank=True)),
                ("lawful_basis", models.TextField(blank=True)),
                ("special_condition", models.TextField(blank=True)),
                ("retention", models.TextField(blank=True)),
                ("recipients", models.TextField(blank=True)),
                ("third_countries", models.TextField(blank=True)),
                ("transfer_mechanism", models.TextField(blank=True)),
                ("joint_controller", models.TextField(blank=True)),
                ("security_measures", models.TextField(blank=True)),
                (
                    "human_review",
                    models.CharField(
                        blank=True,
                        choices=[("always", "Always"), ("sometimes", "Sometimes"), ("never", "Never")],
                        max_length=20,
                    ),
                ),
                ("extras", models.JSONField(default=list)),
                ("recorded_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("superseded_at", models.DateTimeField(null=True)),
                ("categories", models.ManyToManyField(related_name="+", to="register.datacategory")),
                (
                    "flow",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="periods",
                        to="register.flow",
                    ),
                ),
                (
                    "replaces",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="replacements",
                        to="register.flowperiod",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="NoticeTerm",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                ("starts_on", models.DateField(blank=True, null=True, verbose_name="from")),
                ("ends_on", models.DateField(blank=True, null=True, verbose_name="to")),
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
                        max_length=20,
                        verbose_name="unit",
                    ),
                ),
                (
                    "counts_from",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("aware", "Awareness"),
                            ("confirmed", "Confirmation"),
                            ("occurred", "Occurrence"),
                        ],
                        max_length=20,
                        verbose_name="counted from",
                    ),
                ),
                ("wording", models.TextField(blank=True, verbose_name="wording")),
                ("clause", models.CharField(blank=True, max_length=200, verbose_name="clause")),
                (
                    "customer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="terms",
                        to="register.customer",
                    ),
                ),
            ],
            options={
                "ordering": [models.OrderBy(models.F("starts_on"), nulls_first=True), "pk"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Pause",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                ("reason", models.TextField()),
                ("paused_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("resumed_at", models.DateTimeField(null=True)),
                (
                    "fallback",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="register.flow",
                    ),
                ),
                (
                    "flow",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="pauses", to="register.flow"
                    ),
                ),
                (
                    "paused_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Proposal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                ("starts_on", models.DateField(help_text="Inclusive. Null is unknown.", null=True)),
                ("ends_on", models.DateField(help_text="Inclusive. Null is still running.", null=True)),
                (
                    "role",
                    models.CharField(
                        blank=True,
                        choices=[("controller", "Controller"), ("processor", "Processor")],
                        max_length=20,
                        verbose_name="our role",
                    ),
                ),
                ("people", models.JSONField(default=list)),
                ("longest_prompt", models.PositiveIntegerField(null=True)),
                ("headcounts", models.JSONField(default=list)),
                ("data_fields", models.JSONField(default=list)),
                ("flow_purpose", models.TextField(blank=True)),
                ("lawful_basis", models.TextField(blank=True)),
                ("special_condition", models.TextField(blank=True)),
                ("retention", models.TextField(blank=True)),
                ("recipients", models.TextField(blank=True)),
                ("third_countries", models.TextField(blank=True)),
                ("transfer_mechanism", models.TextField(blank=True)),
                ("joint_controller", models.TextField(blank=True)),
                ("security_measures", models.TextField(blank=True)),
                (
                    "human_review",
                    models.CharField(
                        blank=True,
                        choices=[("always", "Always"), ("sometimes", "Sometimes"), ("never", "Never")],
                        max_length=20,
                    ),
                ),
                ("extras", models.JSONField(default=list)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Proposed"),
                            ("approved", "Approved"),
                            ("rejected", "Rejected"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("proposed_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("decided_at", models.DateTimeField(null=True)),
                ("reason", models.TextField(blank=True)),
                ("categories", models.ManyToManyField(related_name="+", to="register.datacategory")),
                (
                    "decided_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "flow",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="proposals",
                        to="register.flow",
                    ),
                ),
                (
                    "proposed_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Reporter",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("last_seen_at", models.DateTimeField()),
                (
                    "token",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="core.token"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(db_index=True, max_length=64)),
                ("since", models.DateTimeField()),
                ("until", models.DateTimeField()),
                ("dropped", models.PositiveBigIntegerField(default=0)),
                (
                    "has_ended",
                    models.BooleanField(
                        default=False, help_text="Its process said goodbye, or went on in another row."
                    ),
                ),
                (
                    "reporter",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="runs",
                        to="register.reporter",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Stream",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("feature", models.CharField(blank=True, max_length=200)),
                ("provider", models.CharField(blank=True, max_length=200)),
                ("model", models.CharField(blank=True, max_length=200)),
                (
                    "is_refused",
                    models.BooleanField(help_text="The guard stopped these calls, so nothing was sent."),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("feature", "provider", "model", "is_refused"), name="stream_is_unique"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="CustomerDay",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField()),
                ("calls", models.PositiveBigIntegerField()),
                ("first_at", models.DateTimeField()),
                ("last_at", models.DateTimeField()),
                ("longest_prompt", models.PositiveIntegerField(help_text="0 is unknown.")),
                (
                    "marks",
                    models.PositiveIntegerField(
                        help_text="A bit for each name in `register.usage.calls.MARKS`."
                    ),
                ),
                (
                    "customer",
                    models.CharField(help_text="The application's own ID for them.", max_length=200),
                ),
                (
                    "stream",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="register.stream",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="StreamDay",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField()),
                ("calls", models.PositiveBigIntegerField()),
                ("first_at", models.DateTimeField()),
                ("last_at", models.DateTimeField()),
                ("longest_prompt", models.PositiveIntegerField(help_text="0 is unknown.")),
                (
                    "marks",
                    models.PositiveIntegerField(
                        help_text="A bit for each name in `register.usage.calls.MARKS`."
                    ),
                ),
                (
                    "stream",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="register.stream",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Contact",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                ("starts_on", models.DateField(blank=True, null=True, verbose_name="from")),
                ("ends_on", models.DateField(blank=True, null=True, verbose_name="to")),
                ("name", models.CharField(blank=True, max_length=200, verbose_name="name")),
                ("email", models.EmailField(blank=True, max_length=254, verbose_name="email address")),
                ("phone", models.CharField(blank=True, max_length=200, verbose_name="phone")),
                ("position", models.CharField(blank=True, max_length=200, verbose_name="role")),
                ("search_text", core.models.base.DerivedKey(editable=False)),
                (
                    "customer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="contacts",
                        to="register.customer",
                    ),
                ),
            ],
            options={
                "ordering": [models.OrderBy(models.F("starts_on"), nulls_first=True), "pk"],
                "abstract": False,
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("ends_on__gte", models.F("starts_on"))),
                        name="contact_ends_after_start",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="FeatureUse",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                ("starts_on", models.DateField(blank=True, null=True, verbose_name="from")),
                ("ends_on", models.DateField(blank=True, null=True, verbose_name="to")),
                (
                    "customer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="uses",
                        to="register.customer",
                    ),
                ),
                (
                    "feature",
                    models.ForeignKey(
                        blank=True,
                        help_text="Null is all of them.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="uses",
                        to="register.feature",
                    ),
                ),
            ],
            options={
                "ordering": [models.OrderBy(models.F("starts_on"), nulls_first=True), "pk"],
                "abstract": False,
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("ends_on__gte", models.F("starts_on"))),
                        name="featureuse_ends_after_start",
                    )
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="flow",
            constraint=models.UniqueConstraint(
                fields=("feature", "provider", "route_key"), name="flow_is_unique"
            ),
        ),
        migrations.AddConstraint(
            model_name="flow",
            constraint=models.UniqueConstraint(
                condition=models.Q(("provider", None)),
                fields=("feature", "route_key"),
                name="flow_without_provider_is_unique",
            ),
        ),
        migrations.AddIndex(
            model_name="flowperiod", index=models.Index(fields=["starts_on"], name="period_start")
        ),
        migrations.AddIndex(
            model_name="flowperiod", index=models.Index(fields=["ends_on"], name="period_end")
        ),
        migrations.AddConstraint(
            model_name="flowperiod",
            constraint=models.CheckConstraint(
                condition=models.Q(("ends_on__gte", models.F("starts_on"))), name="period_ends_after_start"
            ),
        ),
        migrations.AddConstraint(
            model_name="flowperiod",
            constraint=models.UniqueConstraint(
                condition=models.Q(("ends_on", None), ("superseded_at", None)),
                fields=("flow",),
                name="one_open_period_for_a_flow",
            ),
        ),
        migrations.AddConstraint(
            model_name="noticeterm",
            constraint=models.CheckConstraint(
                condition=models.Q(("ends_on__gte", models.F("starts_on"))),
                name="noticeterm_ends_after_start",
            ),
        ),
        migrations.AddConstraint(
            model_name="noticeterm",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("amount", None), ("unit", "undue_delay")),
                    models.Q(
                        models.Q(("unit", "undue_delay"), _negated=True),
                        ("amount__gt", 0),
                        ("amount__isnull", False),
                    ),
                    _connector="OR",
                ),
                name="term_has_a_number_or_none",
            ),
        ),
        migrations.AddConstraint(
            model_name="pause",
            constraint=models.UniqueConstraint(
                condition=models.Q(("resumed_at", None)), fields=("flow",), name="one_pause"
            ),
        ),
        migrations.AddConstraint(
            model_name="proposal",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("decided_at", None), ("state", "waiting")),
                    models.Q(
                        models.Q(("state", "waiting"), _negated=True),
                        models.Q(("decided_at", None), _negated=True),
                    ),
                    _connector="OR",
                ),
                name="settled_proposal_has_a_time",
            ),
        ),
        migrations.AddConstraint(
            model_name="customerday",
            constraint=models.UniqueConstraint(
                fields=("stream", "day", "customer"), name="customer_day_is_unique"
            ),
        ),
        migrations.AddIndex(
            model_name="streamday",
            index=models.Index(fields=["day"], name="stream_day_by_day"),
        ),
        migrations.AddConstraint(
            model_name="streamday",
            constraint=models.UniqueConstraint(fields=("stream", "day"), name="stream_day_is_unique"),
        ),
    ]
