import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import core.models.base


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0001_initial"),
        ("vendors", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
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
                ("owner", models.CharField(blank=True, max_length=200, verbose_name="owner")),
                ("purpose", models.TextField(blank=True, verbose_name="purpose")),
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
                ("recorded_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("superseded_at", models.DateTimeField(null=True)),
                ("categories", models.ManyToManyField(related_name="periods", to="register.datacategory")),
                (
                    "flow",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="periods",
                        to="register.flow",
                    ),
                ),
            ],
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
    ]
