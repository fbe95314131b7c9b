from django.apps import AppConfig


class RegisterConfig(AppConfig):
    name = "register"

    def ready(self) -> None:
        from core import hooks
        from register.actions import categories

        hooks.migrated.register(categories.install_starter_list)
