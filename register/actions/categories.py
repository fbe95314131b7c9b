import csv
from collections.abc import Iterable, Mapping
from importlib.resources import files
from typing import Any

from django.utils.translation import gettext_lazy as _

from core.access import SYSTEM, Actor, Permission
from core.audit.log import Event, acting
from core.errors import Refused
from core.text import name_key, split_list
from register import hooks
from register.models import DataCategory

ADDED = Event("data_category.added", _("added the data category"))
CLASSIFIED = Event("data_category.classified", _("classified the data category"))
FLAGS = ("is_special", "is_criminal", "is_high_risk")


def install_starter_list() -> None:
    lines = files("register").joinpath("data/categories.csv").read_text(encoding="utf-8").splitlines()
    with acting(SYSTEM, Permission.CONTRIBUTE) as log:
        taken = _by_key()
        for row in csv.DictReader(lines):
            if name_key(row["name"]) not in taken:
                category = DataCategory(
                    name=row["name"],
                    aliases=split_list(row["aliases"]),
                    us_element=row["us_element"],
                    is_classified=True,
                    **{flag: row[flag] == "yes" for flag in ("is_personal", *FLAGS)},
                )
                log.create(ADDED, category)


def find_or_add_categories(names: Iterable[str], *, actor: Actor) -> dict[str, DataCategory]:
    with acting(actor, Permission.CONTRIBUTE) as log:
        by_key = _by_key()
        found = {}
        for name in dict.fromkeys(names):
            if (key := name_key(name)) not in by_key:
                by_key[key] = DataCategory(name=name)
                log.create(ADDED, by_key[key])
            found[name] = by_key[key]
    return found


def classify(
    category: DataCategory, values: Mapping[str, Any], *, version: int | None = None, actor: Actor
) -> None:
    """Calling data "not personal" switches duties off, so this is a privacy lead's decision."""
    if not values["is_personal"] and any(values.get(flag) for flag in (*FLAGS, "us_element")):
        raise Refused(_("Only personal data can carry these flags."), field="is_personal")
    with acting(actor, Permission.DECIDE) as log:
        if log.change(CLASSIFIED, category, {**values, "is_classified": True}, version=version):
            log.announce(hooks.changed)


def _by_key() -> dict[str, DataCategory]:
    categories = list(DataCategory.objects.all())
    by_alias = {name_key(alias): category for category in categories for alias in category.aliases}
    return by_alias | {category.key: category for category in categories}
