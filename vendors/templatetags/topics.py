from django import template

from vendors.topics import Topic, Values

register = template.Library()


@register.filter
def summary_as(values: Values, topic: Topic) -> str:
    return topic.summary(values)
