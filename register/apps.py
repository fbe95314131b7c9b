from django.apps import AppConfig


class RegisterConfig(AppConfig):
    name = "register"

    def ready(self) -> None:
        from core.actions.organisation import reassigned
        from core.hooks import migrated
        from register import hooks
        from register.actions import categories, merging, reminders, usage
        from vendors.hooks import merged

        migrated.register(categories.install_starter_list)
        migrated.register(usage.add_canary_key)
        merged.register(merging.follow_merge)
        for hook in (hooks.changed, hooks.awaited_changed, reassigned):
            hook.register(reminders.refresh)
