"""Vendure, a shop in Node.js on TypeORM. It has no pages of its own, only APIs."""

import json
import shutil

from psycopg.conninfo import conninfo_to_dict

from tests.apps import people
from tests.apps.applications import CACHE, Application, keep_built, run
from tests.apps.vendure.fill import fill


class Vendure(Application):
    PACKAGES = CACHE / "node"
    password_column = ("authentication_method", "passwordHash")

    def __init__(self):
        super().__init__("vendure", "vendure")

    def install(self):
        def build():
            shutil.copy(self.sources / "package.json", self.PACKAGES)
            flags = [
                "--no-package-lock",
                "--no-audit",
                "--no-fund",
                "--ignore-scripts",
                "--no-update-notifier",
            ]
            run("npm", "install", *flags, cwd=self.PACKAGES)

        keep_built(self.PACKAGES, [self.sources / "package.json"], build)

    def recipe(self):
        return [self.sources / name for name in ("package.json", "shop.js", "fill.py", "../people.py")]

    def create(self, url):
        run("node", self.sources / "shop.js", "create", env=self.environment(url), cwd=self.files)
        with self.serving(url) as site:
            fill(site)
        people.save(self.files)

    def environment(self, url):
        return super().environment(url) | {
            "NODE_PATH": str(self.PACKAGES / "node_modules"),
            "VENDURE_DISABLE_TELEMETRY": "true",
            "APP_DATABASE": json.dumps({"port": 5432} | conninfo_to_dict(url)),
        }

    def command(self, port):
        return ["node", self.sources / "shop.js", "serve", str(port)]


VENDURE = Vendure()
