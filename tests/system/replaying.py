"""Pages recorded through the test client and served again as they were, for a browser to visit."""

import html
import mimetypes
import re
from collections import deque
from pathlib import Path
from urllib.parse import urlsplit

from django.contrib.staticfiles import finders
from django.urls import resolve


def is_page(response):
    """Not a download or a panel, nor a document, which stands in for its PDF."""
    return not response.streaming and b'<meta name="viewport"' in response.content


def addresses_in(response, attribute):
    found = re.findall(rf'{attribute}="(/[^"#]*)', response.text)
    return [html.unescape(address) for address in found]


def route_of(address):
    return resolve(urlsplit(address).path).view_name


class Recording:
    def __init__(self):
        self.pages, self.panels, self.routes = {}, {}, set()

    def keep(self, name, response):
        if is_page(response):
            self.pages[name] = response
            for address in addresses_in(response, "(?:hx-get|data-schema)"):
                self.panels[address] = response.client.get(address)
        return response

    def add(self, client, address):
        self.routes.add(route := route_of(address))
        return self.keep(route, client.get(address))

    def explore(self, client, start="/"):
        """Follow links, to one page of each route."""
        waiting = deque([start])
        while waiting:
            address = waiting.popleft()
            is_new = not address.startswith("/static/") and route_of(address) not in self.routes
            if is_new and is_page(response := self.add(client, address)):
                waiting += addresses_in(response, "href")

    def serve(self, site):
        """Returns the address of each page, by its name. The headers come too, so the policy is in force."""
        for address, response in self.panels.items():
            site.put(address, response.content, **response.headers)
        for number, response in enumerate(self.pages.values()):
            site.put(f"/{number}", response.content, **response.headers)
            for address in addresses_in(response, "(?:href|src)"):
                if address.startswith("/static/") and address not in site.pages:
                    content = Path(finders.find(address.removeprefix("/static/"))).read_bytes()
                    kind = mimetypes.guess_type(address)[0]
                    site.put(address, content, Content_Type=kind, Cache_Control="max-age=3600")
        site.put("/accounts/active/", status=204)
        return {name: f"http://127.0.0.1:{site.server_port}/{n}" for n, name in enumerate(self.pages)}
