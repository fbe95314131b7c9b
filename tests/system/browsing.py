"""Using a page as a person does: by its words."""

import re

from playwright.sync_api import expect

PASSWORD = "a long pass phrase"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).or_(
        page.get_by_role("link", name=name, exact=True)
    ).first.click()


def fill(page, values):
    for label, value in values.items():
        page.get_by_label(re.compile(f"^{re.escape(label)}$")).fill(value)


def sees(page, text):
    expect(page.get_by_text(text).first).to_be_visible(timeout=30_000)


def sign_in(page):
    fill(page, {"Email": "ada@example.com", "Password": PASSWORD})
    press(page, "Sign in")


def create_account(page):
    fill(
        page,
        {
            "Your name": "Ada",
            "Email address": "ada@example.com",
            "Password": PASSWORD,
            "Password again": PASSWORD,
        },
    )
    press(page, "Create my account")
    fill(page, {"Legal name": "Acme SAS", "Supervisory authority": "CNIL", "DPO or other contact": "Ada"})
    page.get_by_label("Time zone").select_option("Europe/Paris")
    press(page, "Save")
