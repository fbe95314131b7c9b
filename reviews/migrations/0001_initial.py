import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import core.models.base


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("register", "0001_initial"),
        ("vendors", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="FlowException",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                (
                    "categories",
                    models.JSONField(
                        help_text="The data that it was granted for. A blank name is data not recorded."
                    ),
                ),
                ("reason", models.TextField()),
                ("expires_on", models.DateField(help_text="Its last day.")),
                ("granted_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("ended_at", models.DateTimeField(null=True)),
                (
                    "flow",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="exceptions",
                        to="register.flow",
                    ),
                ),
                (
                    "granted_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="TransferAssessment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                ("countries", models.JSONField()),
                (
                    "conclusion",
                    models.CharField(
                        choices=[
                            ("protected", "The data is protected"),
                            ("measures", "It is protected with supplementary measures"),
                            ("unprotected", "It is not protected"),
                        ],
                        max_length=20,
                        verbose_name="conclusion",
                    ),
                ),
                ("reasoning", models.TextField(verbose_name="reasoning, and any measures")),
                ("assessed_on", models.DateField(default=django.utils.timezone.localdate)),
                (
                    "assessed_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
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
                        related_name="transfer_assessments",
                        to="vendors.provider",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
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
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("approved", "Approved"),
                            ("conditions", "Approved with conditions"),
                            ("rejected", "Rejected"),
                        ],
                        max_length=20,
                        verbose_name="decision",
                    ),
                ),
                (
                    "services",
                    models.JSONField(
                        default=list, help_text="Empty is all of them, as for regions and categories."
                    ),
                ),
                ("regions", models.JSONField(default=list)),
                ("categories", models.JSONField(default=list)),
                ("conditions", models.TextField(blank=True, verbose_name="conditions")),
                ("reasons", models.TextField(verbose_name="reasons")),
                ("expires_on", models.DateField(help_text="Its last day.", null=True)),
                ("decided_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("checklist", models.JSONField(editable=False, help_text="A copy of what it rested on.")),
                ("basis", models.JSONField(editable=False, help_text="The records whose change reopens it.")),
                (
                    "file",
                    core.models.base.StoredFileField(help_text="The SHA-256 of its document.", max_length=64),
                ),
                ("media_type", models.CharField(max_length=40)),
                ("reopened_at", models.DateTimeField(null=True)),
                ("reopened_because", models.JSONField(default=list)),
                (
                    "decided_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "provider",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="decisions",
                        to="vendors.provider",
                    ),
                ),
                (
                    "replaced_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="replaces",
                        to="reviews.decision",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("outcome", "rejected"), ("expires_on__isnull", False), _connector="OR"
                        ),
                        name="approval_expires",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("conditions", ""), ("outcome", "conditions"), _negated=True),
                        name="conditions_are_stated",
                    ),
                ],
            },
        ),
    ]
