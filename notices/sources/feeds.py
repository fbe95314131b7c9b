"""Status feeds and blogs."""

from collections.abc import Iterator
from dataclasses import replace

from django.utils.translation import gettext as _

from core.errors import Refused
from core.outbound import Unreachable, web
from notices.arrivals import Delivery
from notices.differences import wording_of
from notices.formats import pages, read_structured
from notices.formats.entry import CHARACTER_LIMIT, Entry
from notices.models import Source
from notices.sources.visit import Visit, mark_of


def collect(visit: Visit) -> Iterator[Delivery]:
    response = visit.get(visit.source.url)
    if response.is_unchanged:
        return
    entries = read_structured(response.content)
    if entries is None:
        raise Refused(_("The address gives no feed. To watch a web page, add it as a page instead."))
    by_mark = {
        mark_of(one.key, wording_of(one.text), one.updated_at): replace(
            one, link=one.link and web.joined(response.url, one.link)
        )
        for one in entries
    }
    seen = visit.memory["seen"] = [mark for mark in visit.memory.get("seen", []) if mark in by_mark]
    new = {mark: entry for mark, entry in by_mark.items() if mark not in seen}
    is_blog = visit.source.kind == Source.Kind.BLOG
    teasers = {mark: entry for mark, entry in new.items() if is_blog and entry.is_teaser and entry.link}
    if whole := {mark: entry for mark, entry in new.items() if mark not in teasers}:
        yield Delivery(response.content, list(whole.values()))
        seen += whole
    for mark, teaser in teasers.items():
        if not visit.has_room():
            break
        try:
            article = _with_article(teaser)
        except Refused as refusal:
            yield Delivery(response.content, [replace(teaser, is_incomplete=True)])
            if isinstance(refusal, Unreachable) and refusal.retry_after:
                raise
            problem = _("Only the teaser of %(link)s was read. %(why)s") % {
                "link": teaser.link,
                "why": refusal,
            }
            if visit.gives_up_on(mark, problem):
                seen.append(mark)
        else:
            yield article
            seen.append(mark)
    visit.finish(visit.source.url, response)


def _with_article(teaser: Entry) -> Delivery:
    """The teaser stays, in case the page that came was a cookie wall."""
    content = web.get(teaser.link).content
    text = f"{teaser.text}\n\n{pages.page_text(content, is_article=True)}"
    return Delivery(content, [replace(teaser, text=text[:CHARACTER_LIMIT], is_teaser=False)])
