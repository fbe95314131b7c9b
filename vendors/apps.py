from django.apps import AppConfig


class VendorsConfig(AppConfig):
    name = "vendors"

    def ready(self) -> None:
        from core import hooks
        from vendors import catalogue

        hooks.migrated.register(catalogue.install)
