from django.apps import AppConfig


class NoticesConfig(AppConfig):
    name = "notices"

    def ready(self) -> None:
        from notices import actions
        from register import hooks as register_hooks
        from vendors import hooks as vendor_hooks

        register_hooks.changed.register(actions.recheck_decisions)
        vendor_hooks.changed.register(actions.recheck_decisions)
