"""Real applications, installed from their packages and filled through their own models.

What is slow to make is kept in .tools/apps: each environment, and each filled database as a dump.
Both are made again when the files that describe them change.
"""

import hashlib
import json
import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from gate_bus.postgres.server import find_binaries
from tests.rig import until

HERE = Path(__file__).parent
CACHE = HERE.parents[1] / ".tools" / "apps"


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{command[:3]} failed:\n{done.stdout[-2000:]}\n{done.stderr[-4000:]}"
    return done.stdout


def pg_dump(url, *flags):
    return run(find_binaries() / "pg_dump", "--no-owner", "--no-privileges", *flags, url)


def psql(url, script):
    return run(find_binaries() / "psql", "-qX1", "--set=ON_ERROR_STOP=1", "--file=-", url, input=script)


def keep_built(folder, inputs, build):
    stamp = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(inputs))).hexdigest()
    if not (folder / stamp).exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        build()
        (folder / stamp).touch()


class Application:
    """A subclass gives `install`, `recipe`, `create` and `command`, and notes its people in people.json."""

    password_column = ("auth_user", "password")

    def __init__(self, name, sources):
        self.files, self.sources = CACHE / name, HERE / sources

    def filled(self, new_database):
        """The SQL of the filled database."""

        def build():
            url = new_database()
            self.create(url)
            (self.files / "dump.sql").write_text(pg_dump(url))

        self.install()
        keep_built(self.files, self.recipe(), build)
        return (self.files / "dump.sql").read_text()

    @property
    def people(self):
        return json.loads((self.files / "people.json").read_text())

    def environment(self, url):
        """Nothing of the caller's but its PATH."""
        return {"HOME": str(self.files), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}

    @contextmanager
    def serving(self, url):
        """The application's own server on this database. Gives its address."""
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]

        def answers():
            assert server.poll() is None, log.read_text()[-4000:]
            with socket.socket() as client:
                return client.connect_ex(("127.0.0.1", port)) == 0

        log = self.files / "server.log"
        with log.open("w") as output:
            options = {"env": self.environment(url), "cwd": self.files, "stdout": output, "stderr": output}
            with subprocess.Popen(self.command(port), **options) as server:
                try:
                    until(answers, 300)
                    yield f"http://127.0.0.1:{port}"
                finally:
                    server.kill()


class DjangoProject(Application):
    VENV = CACHE / "django"
    PYTHON = VENV / "bin" / "python"

    def __init__(self, package):
        super().__init__(package, "django")
        self.package = package

    def install(self):
        requirements = self.sources / "requirements.txt"

        def build():
            run(sys.executable, "-m", "venv", self.VENV)
            run(self.PYTHON, "-m", "pip", "install", "--disable-pip-version-check", "-r", requirements)

        keep_built(self.VENV, [requirements], build)

    def recipe(self):
        """The files that decide what the filled database holds."""
        own = self.sources / self.package
        shared = [self.sources / name for name in ("requirements.txt", "accounts.py", "../people.py")]
        return [*shared, own / "fill.py", *own.rglob("models.py")]

    def create(self, url):
        if (self.sources / self.package / "home").exists():
            (self.files / "home_migrations").mkdir()
            (self.files / "home_migrations" / "__init__.py").touch()
            self.manage(url, "makemigrations", "home")
        self.manage(url, "migrate")
        self.call(url, "fill", "fill")

    def environment(self, url):
        return super().environment(url) | {
            "PYTHONPATH": os.pathsep.join(map(str, [self.sources, HERE, self.files])),
            "DJANGO_SETTINGS_MODULE": f"{self.package}.settings",
            "APP_DATABASE": url,
            "APP_FILES": str(self.files),
        }

    def command(self, port):
        return [self.PYTHON, "-m", "django", "runserver", "--noreload", f"127.0.0.1:{port}"]

    def manage(self, url, *arguments, **options):
        options = {"env": self.environment(url), "cwd": self.files} | options
        return run(self.PYTHON, "-m", "django", *arguments, **options)

    def call(self, url, module, function):
        """A function of one of the project's modules."""
        return self.manage(url, "shell", "-v0", "-c", f"from {self.package}.{module} import *; {function}()")

    def validate(self, url):
        return json.loads(run(self.PYTHON, self.sources / "validate.py", env=self.environment(url)))


OSCAR = DjangoProject("shop")
WAGTAIL = DjangoProject("cms")
