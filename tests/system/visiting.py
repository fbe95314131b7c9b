"""Using pages over real HTTP, without a browser."""

import requests

from tests.helpers import form_data

PASSWORD = "a long pass phrase"


class Visitor(requests.Session):
    def __init__(self, *, verify=True):
        super().__init__()
        self.trust_env, self.verify = False, verify

    def submit(self, url, files=None, **changes):
        page = self.get(url)
        page.raise_for_status()
        origin = "/".join(url.split("/")[:3])
        return self.post(url, data=form_data(page) | changes, files=files, headers={"Origin": origin})

    def create_administrator(self, link, name="Ada Quill", email="ada@example.com"):
        answer = self.submit(link, name=name, email=email, password=PASSWORD, password_again=PASSWORD)
        assert "/settings/entities/" in answer.url, answer.text
