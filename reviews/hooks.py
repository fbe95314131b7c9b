from collections.abc import Collection

from core.hooks import Inquiry
from reviews.checklist.dossier import Disclosure

disclosures: Inquiry[[Collection[int]], dict[int, Disclosure]] = Inquiry()
"""By the id of each notice that has an incident: when the provider knew, and when it published."""
