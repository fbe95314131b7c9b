"""Status pages' JSON. Each reader gives None for a document that is not its own.

The times of updates stay out of the text: they say when someone typed, and would read as the window.
"""

import re

from notices.formats.entry import Channel, Entry, Node, compose, listed

GOOGLE_CLOUD = "https://status.cloud.google.com/"
STATUS_IO_SECURITY = 600
_HINT = re.compile(
    r"security (?:incident|issue)|vulnerab|breach|expos|leak|unauthori|credential|compromis", re.I
)


def count_incidents(document: Node) -> int:
    lists = (document["incidents"], document["result"]["incidents"], document)
    return sum(len(one.value) for one in lists if isinstance(one.value, list))


def statuspage(document: Node) -> list[Entry] | None:
    """Its API and its webhooks, and incident.io, which imitates it."""
    page = document["page"]
    if not page.has("id"):
        return None
    incidents = [*document["incidents"], *filter(None, [document["incident"]])]
    # A large provider plans dozens a day, which are worth keeping only if they hint at more.
    incidents += (one for one in document["scheduled_maintenances"] if _HINT.search(_prose(one)))
    return [
        Entry(
            compose(
                incident["name"].text,
                # Never a webhook's `meta`, whose link holds the subscriber's token.
                page["url"].text or incident["shortlink"].text,
                incident["postmortem_body"].text,
                *(_update(one["status"], one["body"]) for one in incident["incident_updates"]),
                listed("Components", [one["name"].text for one in incident["components"]]),
            ),
            key=incident["id"].text and f"statuspage {page['id'].text} {incident['id'].text}",
            link=_link(page, incident),
            published_at=incident["created_at"].time,
            updated_at=incident["updated_at"].time,
            channel=Channel.FEED,
        )
        for incident in incidents
    ]


def google_cloud(document: Node) -> list[Entry] | None:
    if not isinstance(document.value, list) or not all(one.has("external_desc") for one in document):
        return None
    return [
        Entry(
            compose(
                incident["external_desc"].text,
                GOOGLE_CLOUD + incident["uri"].text.lstrip("/"),
                *(one["text"].text for one in incident["updates"]),
                listed("Products", [one["title"].text for one in incident["affected_products"]]),
            ),
            key=incident["id"].text and f"google-cloud {incident['id'].text}",
            link=GOOGLE_CLOUD + incident["uri"].text.lstrip("/"),
            published_at=incident["created"].time,
            updated_at=incident["modified"].time,
            channel=Channel.FEED,
        )
        for incident in document
    ]


def status_io(document: Node) -> list[Entry] | None:
    if not document["result"].has("status_overall"):
        return None
    return [
        Entry(
            compose(incident["name"].text, "", *(one["details"].text for one in incident["messages"])),
            key=incident["_id"].text and f"status.io {incident['_id'].text}",
            published_at=incident["datetime_open"].time,
            updated_at=max(
                filter(None, (one["datetime"].time for one in incident["messages"])), default=None
            ),
            channel=Channel.FEED,
            is_security=any(one["status"].value == STATUS_IO_SECURITY for one in incident["messages"]),
        )
        for incident in document["result"]["incidents"]
    ]


def _update(status: Node, body: Node) -> str:
    return ": ".join(filter(None, (status.text.capitalize(), body.text)))


def _link(page: Node, incident: Node) -> str:
    site = page["url"].text.rstrip("/")
    return f"{site}/incidents/{incident['id'].text}" if site else incident["shortlink"].text


def _prose(incident: Node) -> str:
    return " ".join([incident["name"].text, *(one["body"].text for one in incident["incident_updates"])])
