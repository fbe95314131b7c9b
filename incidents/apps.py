from django.apps import AppConfig


class IncidentsConfig(AppConfig):
    name = "incidents"

    def ready(self) -> None:
        from core.actions.organisation import reassigned
        from incidents.actions import duties, exposure, opening
        from incidents.disclosures import disclosures_of
        from notices.hooks import exposure_may_have_changed, receipt_corrected
        from reviews.hooks import disclosures

        disclosures.register(disclosures_of)
        exposure_may_have_changed.register(exposure.follow_changes)
        receipt_corrected.register(opening.follow_receipt)
        reassigned.register(duties.let_responsible_people_in)
