from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.models import LegalEntity
from core.models.base import NAME_LENGTH, DerivedKey, Editable
from core.text import name_key
from register.periods import Facts, FlowKey
from vendors.matching.model_names import model_key
from vendors.matching.regions import region_key
from vendors.models import Provider


class DataCategory(Editable):
    class UsElement(models.TextChoices):
        SSN = "ssn", _("Social Security number")
        STATE_ID = "state_id", _("Driver's licence or state ID")
        FINANCIAL_ACCOUNT = "financial_account", _("Financial account or card")
        MEDICAL = "medical", _("Medical information")
        HEALTH_INSURANCE = "health_insurance", _("Health insurance")
        BIOMETRIC = "biometric", _("Biometric data")
        CREDENTIALS = "credentials", _("Online credentials")
        PASSPORT = "passport", _("Passport number")
        TAX_ID = "tax_id", _("Tax ID")
        DATE_OF_BIRTH = "date_of_birth", _("Date of birth")
        GENETIC = "genetic", _("Genetic data")

    name = models.CharField(_("name"), max_length=NAME_LENGTH)
    key = DerivedKey(method="derive_key", unique=True)
    aliases = models.JSONField(default=list, blank=True)
    is_classified = models.BooleanField(default=False, help_text="Until it is, it counts as personal data.")
    is_personal = models.BooleanField(_("personal data"), default=True)
    is_special = models.BooleanField(_("special category (Art. 9)"), default=False)
    is_criminal = models.BooleanField(_("criminal convictions or offences (Art. 10)"), default=False)
    is_high_risk = models.BooleanField(_("otherwise high risk"), default=False)
    us_element = models.CharField(_("counts in US law as"), max_length=30, choices=UsElement, blank=True)

    class Meta:
        ordering = ["key"]
        constraints = [
            models.CheckConstraint(
                name="flagged_category_is_personal",
                condition=Q(is_personal=True)
                | Q(
                    is_classified=True, is_special=False, is_criminal=False, is_high_risk=False, us_element=""
                ),
            )
        ]

    def __str__(self) -> str:
        return self.name

    def derive_key(self) -> str:
        return name_key(self.name)

    @property
    def flags(self) -> list[str]:
        labels = {
            _("Art. 9"): self.is_special,
            _("Art. 10"): self.is_criminal,
            _("high risk"): self.is_high_risk,
        }
        return [str(label) for label, applies in labels.items() if applies]


class Feature(Editable):
    name = models.CharField(_("name"), max_length=NAME_LENGTH)
    key = DerivedKey(method="derive_key", unique=True)
    owner = models.CharField(_("owner"), max_length=NAME_LENGTH, blank=True)
    purpose = models.TextField(_("purpose"), blank=True)
    legal_entity = models.ForeignKey(
        LegalEntity, models.PROTECT, null=True, blank=True, related_name="+", verbose_name=_("legal entity")
    )

    class Meta:
        ordering = ["key"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("register:feature", args=[self.pk])

    def derive_key(self) -> str:
        return name_key(self.name)


class Flow(models.Model):
    """Where a feature sends data. The facts, which change, are in its periods."""

    feature = models.ForeignKey(Feature, models.PROTECT, related_name="flows")
    provider = models.ForeignKey(Provider, models.PROTECT, null=True, related_name="flows")
    service = models.CharField(_("service"), max_length=NAME_LENGTH, blank=True)
    model = models.CharField(_("model"), max_length=NAME_LENGTH, blank=True)
    region = models.CharField(_("region"), max_length=NAME_LENGTH, blank=True)
    route_key = DerivedKey(method="derive_route_key")
    search_text = DerivedKey(method="derive_search_text")

    NORMAL_FORMS = {"service": name_key, "model": model_key, "region": region_key}

    class Meta:
        constraints = [
            models.UniqueConstraint(name="flow_is_unique", fields=["feature", "provider", "route_key"]),
            models.UniqueConstraint(
                name="flow_without_provider_is_unique",
                fields=["feature", "route_key"],
                condition=Q(provider=None),
            ),
        ]

    def __str__(self) -> str:
        return f"{self.feature} → {self.provider or _('unknown provider')}"

    def derive_route_key(self) -> str:
        return "\t".join(normal_form(getattr(self, part)) for part, normal_form in self.NORMAL_FORMS.items())

    def derive_search_text(self) -> str:
        return name_key(f"{self.service} {self.model} {self.region}")

    @property
    def key(self) -> FlowKey:
        return FlowKey(self.feature.key, str(self.provider_id or ""), *self.route_key.split("\t"))


class FlowPeriodQuerySet(models.QuerySet["FlowPeriod"]):
    def believed(self) -> "FlowPeriodQuerySet":
        """Every period that ever ran, as we now know it."""
        return self.filter(superseded_at=None)

    def in_full(self) -> "FlowPeriodQuerySet":
        return self.select_related("flow__feature", "flow__provider").prefetch_related("categories")


class FlowPeriod(models.Model):
    """Only `superseded_at` ever changes. A correction is a new row, so what we believed before is kept."""

    class Role(models.TextChoices):
        CONTROLLER = "controller", _("Controller")
        PROCESSOR = "processor", _("Processor")

    flow = models.ForeignKey(Flow, models.PROTECT, related_name="periods")
    starts_on = models.DateField(null=True, help_text="Inclusive. Null is unknown.")
    ends_on = models.DateField(null=True, help_text="Inclusive. Null is still running.")
    role = models.CharField(_("our role"), max_length=20, choices=Role, blank=True)
    people = models.JSONField(default=list)
    categories = models.ManyToManyField(DataCategory, related_name="periods")
    longest_prompt = models.PositiveIntegerField(null=True)
    recorded_at = models.DateTimeField(default=timezone.now)
    superseded_at = models.DateTimeField(null=True)

    objects = FlowPeriodQuerySet.as_manager()

    class Meta:
        constraints = [
            models.CheckConstraint(name="period_ends_after_start", condition=Q(ends_on__gte=F("starts_on"))),
            models.UniqueConstraint(
                name="one_open_period_for_a_flow",
                fields=["flow"],
                condition=Q(ends_on=None, superseded_at=None),
            ),
        ]

    def __str__(self) -> str:
        return str(self.flow)

    @property
    def facts(self) -> Facts:
        categories = tuple(category.name for category in self.categories.all())
        return Facts(
            self.starts_on, self.ends_on, self.role, tuple(self.people), categories, self.longest_prompt
        )


class Attestation(models.Model):
    """A person's word that the register holds every flow since a date. The newest one counts."""

    complete_since = models.DateField(_("complete since"))
    attested_by = models.ForeignKey("core.User", models.PROTECT, related_name="+")
    attested_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.complete_since.isoformat()

    @classmethod
    def current(cls) -> "Attestation | None":
        return cls.objects.select_related("attested_by").order_by("pk").last()
