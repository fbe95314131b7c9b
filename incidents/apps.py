from django.apps import AppConfig


class IncidentsConfig(AppConfig):
    name = "incidents"

    def ready(self) -> None:
        from core.actions.organisation import reassigned
        from incidents.actions import duties, exposure
        from notices.hooks import exposure_may_have_changed

        exposure_may_have_changed.register(exposure.follow_changes)
        reassigned.register(duties.let_responsible_people_in)
