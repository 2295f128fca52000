"""A tester at a site, over real HTTP."""

import html
import json
from html.parser import HTMLParser
from http.cookiejar import CookieJar
from urllib.error import HTTPError
from urllib.parse import urlencode, urlsplit
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener


class Browser:
    def __init__(self, address):
        self._address = address
        self._opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))
        self.path = None  # where the last request ended up

    def open(self, path, data=None, headers=()):
        """The page's text. Any status but success fails the test."""
        try:
            with self._opener.open(Request(self._address + path, data, dict(headers)), timeout=300) as page:
                self.path = urlsplit(page.url).path
                return page.read().decode()
        except HTTPError as error:
            raise AssertionError(f"{path} gave {error.code}: {error.read()[:600]!r}") from None

    def get(self, path):
        """A page that is not a redirect, as to a login form."""
        text = self.open(path)
        assert self.path == urlsplit(path).path
        return html.unescape(text)

    def submit(self, path, **fields):
        """Sends a page's fields back as they are filled in, with these changed."""
        form = _Fields()
        form.feed(self.open(path))
        return html.unescape(self.open(path, urlencode(form.values | fields).encode()))

    def post_json(self, path, body, headers=()):
        headers = {"Content-Type": "application/json", **dict(headers)}
        return json.loads(self.open(path, json.dumps(body).encode(), headers))


class _Fields(HTMLParser):
    def __init__(self):
        super().__init__()
        self.values, self._select = {}, None

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        is_unticked = attributes.get("type") in ("checkbox", "radio") and "checked" not in attributes
        if tag == "input" and "name" in attributes and not is_unticked:
            self.values[attributes["name"]] = attributes.get("value") or (
                "on" if "checked" in attributes else ""
            )
        elif tag == "select":
            self._select = attributes.get("name")
        elif tag == "option" and "selected" in attributes:
            self.values[self._select] = attributes.get("value")
