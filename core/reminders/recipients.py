from core.models import Assignment, Responsibility, User


def people_by_responsibility() -> dict[str, list[User]]:
    """Who is reminded now: the holder, else the deputy, else the privacy leads, else the administrators."""
    active = list(User.objects.filter(is_active=True))
    fallback = [person for person in active if person.is_privacy_lead] or [
        person for person in active if person.is_administrator
    ]
    named = {
        assignment.responsibility: assignment.people[:1]
        for assignment in Assignment.objects.select_related("holder", "deputy")
    }
    return {responsibility: named.get(responsibility) or fallback for responsibility in Responsibility}


def named_people() -> list[User]:
    """Every holder and deputy, once each."""
    assignments = Assignment.objects.select_related("holder", "deputy")
    return list(dict.fromkeys(person for assignment in assignments for person in assignment.people))
