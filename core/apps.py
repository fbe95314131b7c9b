from django.apps import AppConfig


class CoreConfig(AppConfig):
    name = "core"

    def ready(self) -> None:
        from core import hooks
        from core.accounts import events
        from core.actions import organisation

        events.listen()
        hooks.migrated.register(organisation.add_first_entity)
