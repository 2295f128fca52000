import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import psycopg
import pytest
import yaml

from gate_bus.postgres.server import cluster, find_binaries
from tests.rig import rows

ROOT = Path(__file__).parents[2]
needs_binaries = pytest.mark.skipif(not find_binaries(), reason="starts a server, so needs Postgres binaries")


def test_the_demo_on_a_given_server_syncs_audits_and_cleans_up(gate, postgres):
    done = gate("demo", "--customers", 10, "--postgres", postgres.url())
    assert done.returncode == 0, done.stderr
    assert re.findall(r"^customers +(\d+)", done.stdout, re.MULTILINE) == ["10", "5", "0"]
    assert re.findall(r"^transactions +\d+ +(\d+)", done.stdout, re.MULTILINE) == ["0", "1", "0"]
    assert re.search(r"fintechP .* \d{12}(\d{4}) *\nfintechT .* \*{4} \1 *\n", done.stdout)
    note = (
        r"fintechP +1 +(\S+) +Signed for by (\w)\w+ (\w)\w+,.*\nfintechT +1 +\1 +Signed for by \2\*+ \3\*+,"
    )
    assert re.search(note, done.stdout)
    assert re.search(r"fintechP .* \d{3}-\d\d-(\d{4}) .*\nfintechT .* \*\*\*-\*\*-\1 ", done.stdout)
    honest, planted = done.stdout.split("Plant a leak")
    assert "Clean: no leak found." in honest and "LEAK" in planted and "LEAK" not in honest
    assert rows(postgres.url(), "SELECT FROM pg_database WHERE datname = 'fintechP'") in (None, [])


def test_the_demo_leaves_a_database_of_the_same_name_alone(gate, postgres, admin):
    admin("CREATE DATABASE bus", undo="DROP DATABASE bus")
    done = gate("demo", "--postgres", postgres.url())
    assert done.returncode == 2 and "already has bus" in done.stderr
    assert rows(postgres.url("bus"), "SELECT 1") == [(1,)]


@needs_binaries
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_demo_removes_its_cluster(bare_environment, ending):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(["gate", "demo"], env=bare_environment, **pipes) as demo:
        next(line for line in demo.stdout if line.startswith("gate sync"))
        listing = subprocess.run(
            ["ps", "-Aww", "-o", "ppid=,pid=,args="], capture_output=True, text=True
        ).stdout
        children = re.findall(rf"^ *{demo.pid} +(\d+) (.*)", listing, re.MULTILINE)
        [folder] = [Path(match[1]) for _, command in children if (match := re.search(r" -k (\S+)", command))]
        assert folder.stat().st_mode & 0o077 == 0
        demo.send_signal(ending)
        assert "Traceback" not in demo.communicate(timeout=60)[1] and demo.returncode == 130
    assert not folder.exists()
    for pid, _ in children:
        with pytest.raises(ProcessLookupError):
            os.kill(int(pid), 0)


@pytest.fixture
def services():
    return yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]


def test_compose_gives_each_party_only_its_own(services):
    for name, service in services.items():
        assert len(set(re.findall(r"postgresql://(\w+):", str(service)))) == (name != "postgres")
        assert all(port.startswith("127.0.0.1:") for port in service.get("ports", []))
    assert "fintechP" not in str(services["consumer"]) and "policy" not in str(services["consumer"])
    assert services["postgres"]["user"] == "postgres" and "\nUSER gate\n" in (ROOT / "Dockerfile").read_text()


@needs_binaries
def test_the_compose_services_work_as_local_processes(services, bare_environment):
    with cluster(find_binaries()) as server:
        server.create()
        server.start()
        for volume in sorted(services.pop("postgres")["volumes"], key=lambda volume: volume.split(":")[1]):
            psql = ["psql", "-v", "ON_ERROR_STOP=1", "-f", ROOT / volume.split(":")[0], server.url()]
            subprocess.run(psql, env=bare_environment, check=True, capture_output=True)

        def local(text, service):
            mounts = {v.split(":")[1]: str(ROOT / v.split(":")[0]) for v in service.get("volumes", [])}
            return mounts.get(text) or re.sub(r"@postgres/(\w+)", rf"@/\1?host={server.folder}", text)

        output, running = {"postgres": ""}, []
        try:
            while ready := [
                n for n, s in services.items() if n not in output and set(s["depends_on"]) <= set(output)
            ]:
                service = services[ready[0]]
                program, *words = service.get("entrypoint", ["gate"]) + service.get("command", [])
                command = [shutil.which(program, path=bare_environment["PATH"])]
                command += [local(word, service) for word in words]
                env = bare_environment | {
                    k: local(v, service) for k, v in service.get("environment", {}).items()
                }
                if "healthcheck" in service:
                    running.append(subprocess.Popen(command, env=env))
                    command = service["healthcheck"]["test"][1:]
                done = subprocess.run(command, env=env, capture_output=True, text=True)
                assert done.returncode == 0, done.stderr
                output[ready[0]] = done.stdout
        finally:
            for process in running:
                process.kill()
                process.wait()
        assert re.search(r"customers +80 ", output["consumer"])
        assert re.search(r"customers +5 ", output["consumer-delta"])
        assert re.search(r"fintechP .*@.*\nfintechT .*\*\*\*@", output["compare"])
        assert "docker compose down" in output["compare"]
        assert list(output)[-1] == "audit" and output["audit"].endswith("Clean: no leak found.\n")
        consumer = local(services["consumer"]["environment"]["GATE_TARGET_URL"], {})
        with pytest.raises(psycopg.OperationalError, match="permission denied"):
            psycopg.connect(consumer.replace("fintechT", "fintechP"))
