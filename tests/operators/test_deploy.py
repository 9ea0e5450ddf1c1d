"""deploy/, as far as it can be checked with no Docker engine, systemd or cluster running."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

from tests.operators.playing import outcome, small_cup
from tests.support.hall import Hall
from tests.support.processes import free_port, kill_tree, run_cli, wait_for
from turnhall.bots.tools import TOOLS
from turnhall.client import HallClient
from turnhall.runtime import limits
from turnhall.runtime.broker import WORKER_RIGHTS
from turnhall.runtime.programs import find_program
from turnhall.v1.referee_pb2 import GetMatchRequest
from turnhall_workers.sandbox import Sandbox

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
TURNHALL = Path(sys.executable).with_name("turnhall")
ROLES = ("coordinator", "referee", "web", "worker")
WORKER_PASSWORD = "TURNHALL_WORKER_REDIS_PASSWORD"


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)


def settings_in(text):
    return set(re.findall(r"\bTURNHALL_[A-Z_]*[A-Z]\b", text))


@pytest.fixture(scope="module")
def known_settings():
    sources = (
        path for top in ("src", "services", "workers") for path in (ROOT / top).rglob("*.py")
    )
    return settings_in(" ".join(path.read_text("utf-8") for path in sources))


@pytest.fixture(scope="module")
def secrets():
    return dict(line.split("=") for line in run(DEPLOY / "make-secrets.sh").stdout.splitlines())


@pytest.fixture(scope="module")
def compose_config(tmp_path_factory):
    has_plugin = shutil.which("docker") and run("docker", "compose", "version").returncode == 0
    compose = (
        ["docker", "compose"]
        if has_plugin
        else [find_program(["docker-compose"], "docker-compose")]
    )
    env_file = tmp_path_factory.mktemp("compose") / "env"

    def config(secrets):
        env_file.write_text("".join(f"{name}={value}\n" for name, value in secrets.items()))
        files = ("--file", DEPLOY / "compose.yaml", "--env-file", env_file)
        return run(*compose, *files, "config", "--format", "json")

    return config


def test_compose_has_no_default_for_any_secret(compose_config, secrets):
    assert len(set(secrets.values())) == 5
    for name in secrets:
        done = compose_config({k: v for k, v in secrets.items() if k != name})
        assert done.returncode != 0
        assert name in done.stderr


def test_compose_passes_on_each_limit_and_the_trusted_proxies(compose_config, secrets):
    given = {f"TURNHALL_LIMIT_{name.upper()}": "7" for name in limits.DEFAULTS}
    services = json.loads(compose_config(secrets | given | {"FORWARDED_ALLOW_IPS": "*"}).stdout)
    for role in ROLES:
        passed = services["services"][role]["environment"]
        missing = [name for name in given if passed.get(name) != "7"]
        assert not missing, "add each to x-settings in deploy/compose.yaml"
        assert {name for name in passed if "_LIMIT_" in name} == given.keys()
    assert services["services"]["web"]["environment"]["FORWARDED_ALLOW_IPS"] == "*"


def test_compose_builds_the_image_once_and_never_pulls_a_strangers(compose_config, secrets):
    services = json.loads(compose_config(secrets).stdout)["services"]
    policies = sorted((services[role]["pull_policy"], "build" in services[role]) for role in ROLES)
    assert policies == [("build", True), *[("never", False)] * 3]


class LocalCompose:
    """Runs each service's own command and environment, with only its places changed."""

    def __init__(self, services, folder):
        self.services, self.folder, self.processes = services, folder, {}
        self.ports = {port: free_port() for port in (6379, 8080, 50051, 50052)}
        self._metrics_ports = {name: free_port() for name in services}

    def _local(self, name, text):
        for volume in self.services[name].get("volumes", ()):
            if text == volume["target"]:
                (path := self.folder / volume["source"]).mkdir(exist_ok=True)
                return str(path)
        ports = self.ports | {9100: self._metrics_ports[name]}
        hosts = "|".join(map(re.escape, [*self.services, "0.0.0.0", "127.0.0.1"]))
        return re.sub(rf"(?:{hosts}):(\d+)$", lambda m: f"127.0.0.1:{ports[int(m[1])]}", text)

    def _environment(self, name):
        given = self.services[name]["environment"]
        own = {k: self._local(name, v) for k, v in given.items() if v is not None}
        return os.environ | own

    def up(self, name):
        command = [self._local(name, word) for word in self.services[name]["command"]]
        if name == "redis":
            command[0] = find_program(command[:1], "redis-server")
            command += ["--bind", "127.0.0.1", "--port", str(self.ports[6379])]
        else:
            command.insert(0, TURNHALL)
        with (self.folder / f"{name}.log").open("a") as log:
            self.processes[name] = subprocess.Popen(
                command, env=self._environment(name), stdout=log, stderr=log
            )

    def is_healthy(self, name):
        assert self.processes[name].poll() is None, (self.folder / f"{name}.log").read_text()
        kind, program, *words = self.services[name]["healthcheck"]["test"]
        assert kind == "CMD"
        if program == "redis-cli":
            program = find_program([program], "redis-server")
            words = ["-p", str(self.ports[6379]), *words]
        env = self._environment(name)
        if program == "turnhall":
            return run_cli(*words, env=env, status=None).returncode == 0
        return run(program, *words, env=env).returncode == 0

    def start(self, names):
        for name in names:
            self.up(name)
        for name in names:
            wait_for(lambda name=name: self.is_healthy(name), f"a healthy {name}")


def test_the_compose_files_own_commands_hold_a_tournament(compose_config, secrets, tmp_path):
    services = json.loads(compose_config(secrets).stdout)["services"]
    # Or there could be only one.
    assert not {"ports", "container_name"} & services["worker"].keys()
    assert f"--user worker on >{secrets[WORKER_PASSWORD]} {WORKER_RIGHTS} --" in " ".join(
        services["redis"]["command"]
    )
    assert secrets["TURNHALL_REDIS_PASSWORD"] not in json.dumps(services["worker"])
    compose = LocalCompose(services, tmp_path)
    hall = Hall(tmp_path, "")
    # As an organizer on the host would: the coordinator says where the referee is.
    client = HallClient(
        f"127.0.0.1:{compose.ports[50051]}", secrets["TURNHALL_ADMIN_TOKEN"], patience_s=20
    )
    hall.client = lambda: client
    try:
        while waiting := services.keys() - compose.processes.keys():
            started = compose.processes.keys()
            compose.start(
                [n for n in waiting if services[n].get("depends_on", {}).keys() <= started]
            )
        played = outcome(hall, cup := small_cup(hall, 10))
        assert len(played[2]) == 10
        assert client.referee.GetMatch(GetMatchRequest(match_id=f"{cup}-0")).match.rulings

        kill_tree(compose.processes["redis"])
        assert not compose.is_healthy("web")
        compose.start(["redis"])
        assert outcome(hall, cup) == played
        for role in ROLES:
            compose.processes[role].terminate()
        assert [compose.processes[role].wait(60) for role in ROLES] == [0] * 4
    finally:
        client.close()
        for process in compose.processes.values():
            kill_tree(process)
    for role in ROLES:
        for line in (tmp_path / f"{role}.log").read_text().splitlines():
            assert json.loads(line)["role"] == role
            assert not any(secret in line for secret in secrets.values())
            assert "evict" not in line and "append-only" not in line
            assert "can read the hall's keys" not in line


def test_the_systemd_units_are_valid(tmp_path):
    if not shutil.which("systemd-analyze"):
        pytest.skip("systemd-analyze is not installed")
    commands = set()
    for unit in (DEPLOY / "systemd").iterdir():
        text = unit.read_text()
        assert {"KillMode=mixed", "Restart=always", "User=turnhall"} <= set(text.splitlines())
        commands.add(re.search("ExecStart=/opt/turnhall/bin/turnhall (\\w+)", text)[1])
        (tmp_path / unit.name).write_text(text.replace("/opt/turnhall/bin/turnhall", str(TURNHALL)))
    assert commands == {*ROLES, "serve"}
    done = run("systemd-analyze", "verify", "--man=no", *tmp_path.iterdir())
    # An unknown key is only a warning.
    assert [line for line in done.stderr.splitlines() if "turnhall" in line] == []
    assert done.returncode == 0, done.stderr


def test_a_home_that_cannot_be_read_leaves_the_sandbox_working(tmp_path):
    """As under the units' ProtectHome=yes."""
    if why_not := Sandbox.detect().why_not:
        pytest.skip(why_not)
    (home := tmp_path / "home").mkdir(mode=0)
    # Without these two, root is shut out like anyone.
    shut_out = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)
    env = os.environ | {"TURNHALL_CONFIG": str(home / "config"), "HOME": str(home)}
    try:
        assert run(*shut_out, "ls", home).returncode != 0
        checks = json.loads(run(*shut_out, TURNHALL, "doctor", "--json", env=env).stdout)["checks"]
    finally:
        home.chmod(0o700)
    [sandbox] = [check for check in checks if check["name"] == "sandbox"]
    assert sandbox["ok"], sandbox["detail"]


def test_the_kustomization_builds_and_its_names_agree(secrets):
    done = run(find_program(["kubectl"], "kubernetes-client"), "kustomize", DEPLOY / "kubernetes")
    assert done.returncode == 0, done.stderr
    found = {(d["kind"], d["metadata"]["name"]): d for d in yaml.safe_load_all(done.stdout)}
    assert "Secret" not in {kind for kind, _ in found}
    pods = {
        name: d["spec"]["template"]
        for (_, name), d in found.items()
        if "template" in d.get("spec", ())
    }
    assert pods.keys() == {*ROLES, "redis"}
    redis_words = " ".join(pods["redis"]["spec"]["containers"][0]["args"])
    assert f"--user worker on >$({WORKER_PASSWORD}) {WORKER_RIGHTS} --" in redis_words
    assert f"redis://worker:$({WORKER_PASSWORD})@" in json.dumps(pods["worker"])
    assert "TURNHALL_REDIS_PASSWORD" not in json.dumps(pods["worker"])
    for name, pod in pods.items():
        [container] = pod["spec"]["containers"]
        ports = {port["name"]: port["containerPort"] for port in container["ports"]}
        assert pod["spec"]["securityContext"]["runAsNonRoot"]
        given = set()
        for variable in container["env"]:
            if "valueFrom" in variable:
                wanted = variable["valueFrom"]["secretKeyRef"]
                assert wanted["key"] in secrets or wanted["optional"]
            else:
                # Kubernetes fills in only those that come earlier.
                assert set(re.findall(r"\$\((\w+)\)", variable["value"])) <= given
                assert variable["name"] not in secrets
            given.add(variable["name"])
        if service := found.get(("Service", name)):
            assert service["spec"]["selector"].items() <= pod["metadata"]["labels"].items()
            assert service["spec"]["ports"][0]["port"] in ports.values()
        if name in ROLES:
            assert container["args"] == [name]
            assert ("ConfigMap", container["envFrom"][0]["configMapRef"]["name"]) in found
            # The site stays while the hall is away, to say so.
            kind = "tcpSocket" if name == "web" else "httpGet"
            for probe in (container["readinessProbe"], container["livenessProbe"]):
                assert probe.keys() & {"tcpSocket", "httpGet"} == {kind}
                assert probe[kind]["port"] in ports


def test_the_image_is_not_root_and_gets_all_that_the_wheel_is_built_from():
    dockerfile = (DEPLOY / "Dockerfile").read_text()
    assert re.findall("^USER (.*)", dockerfile, re.MULTILINE) == ["10001:10001"]
    patterns = re.findall("^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    sent = {path for pattern in patterns for path in ROOT.glob(pattern)}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    needed = [*wheel["packages"], *wheel["force-include"], project["project"]["readme"]]
    for name in (*needed, "hatch_build.py", "requirements.lock"):
        assert sent & {ROOT / name, *(ROOT / name).parents}, name


def test_the_image_has_every_tool_that_bots_can_use():
    last_stage = (DEPLOY / "Dockerfile").read_text().rpartition("\nFROM ")[2]
    for tool in TOOLS.values():
        packages = re.search("apt install ([^,]+)", tool.install)[1]
        assert set(packages.split()) <= set(last_stage.split())


def test_deploy_names_only_settings_that_exist(known_settings):
    used = settings_in(" ".join(p.read_text() for p in DEPLOY.rglob("[!.]*") if p.is_file()))
    own = {f"TURNHALL_{name}" for name in ("REDIS_PASSWORD", "REDIS_MEMORY", "BIND", "PUBLIC_HOST")}
    used = {name for name in used if "_LIMIT_" not in name}
    assert used - known_settings == own | {WORKER_PASSWORD, "TURNHALL_APPARMOR"}


def test_the_guide_lists_every_setting_and_limit(known_settings):
    guide = (ROOT / "docs/operators.md").read_text("utf-8")
    internal = {"TURNHALL_BOT", "TURNHALL_LOCAL_TOKEN"}
    settings = {name for name in known_settings - internal if "_LIMIT" not in name}
    assert settings - settings_in(guide) == set()
    assert f"user worker on >PASSWORD {WORKER_RIGHTS}\n" in guide
    rows = re.findall(r"^\| `([A-Z_]+)` \| (\d+) \|", guide, re.MULTILINE)
    listed = {name.lower(): int(value) for name, value in rows if "TURNHALL" not in name}
    assert listed == limits.DEFAULTS
