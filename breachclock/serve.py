"""`serve`: prepare the installation, then keep the web server, the workers and beat running, or be one."""

import argparse
import logging
import os
import site
import socket
import subprocess
import sys
from pathlib import Path

from breachclock import logs
from breachclock.locations import data_dir
from breachclock.supervisor import Service, Supervisor
from core.serving import APPLICATION_NAME

PROCESSES = ("web", "reminders", "worker", "beat")
# The demo must never write to, or sign as, a real installation.
HIDDEN_FROM_DEMO = (
    "DATABASE_URL",
    "CELERY_BROKER_URL",
    "BREACHCLOCK_BASE_URL",
    "BREACHCLOCK_FILES_URL",
    "BREACHCLOCK_SECRET_KEY",
    "BREACHCLOCK_SIGNING_KEY",
)
# -P keeps a folder named `core` or `register` in the working directory from shadowing ours.
PYTHON = (sys.executable, "-P", "-m")


def serve(arguments: list[str]) -> None:
    options = parse(arguments)
    handler = logging.StreamHandler()
    handler.setFormatter(logs.formatter())
    logging.basicConfig(handlers=[handler], level=logging.INFO)
    services, port = background_services(), options.port
    if options.only in (None, "web"):
        # Held here, so that requests wait instead of failing while the web server restarts.
        listener = listen(options.host, port)
        services, port = {"web": web_service(listener), **services}, listener.getsockname()[1]
    environment = environment_for(port=port, demo=options.demo)
    # One process among several never migrates: the others may be running.
    run_first("check_ready" if options.only else "prepare_to_serve", environment)
    environment["PGAPPNAME"] = APPLICATION_NAME
    if options.only:
        services[options.only].take_over(environment)
    Supervisor(list(services.values()), environment).run()


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="breachclock serve", description="Run Breachclock until stopped.")
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--demo", action="store_true", help="use a sample company, in a folder of its own")
    what.add_argument("--only", choices=PROCESSES, help="run this process alone, once `migrate` has run")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default 127.0.0.1)")
    parser.add_argument("--port", type=int, default=8000, help="the port to listen on (default 8000)")
    return parser.parse_args(arguments)


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=256)
    except (OSError, OverflowError, TypeError) as error:
        sys.exit(f"Cannot listen on {host}, port {port}: {error}. Choose another with --port or --host.")


def run_first(command: str, environment: dict[str, str]) -> None:
    try:
        finished = subprocess.run([*PYTHON, "breachclock", command], env=environment, check=False)
    except KeyboardInterrupt:
        sys.exit(130)
    if finished.returncode:
        sys.exit(finished.returncode)


def environment_for(*, port: int, demo: bool) -> dict[str, str]:
    environment = {name: value for name, value in os.environ.items() if value}
    if demo:
        for name in HIDDEN_FROM_DEMO:
            environment.pop(name, None)
        environment["BREACHCLOCK_DATA_DIR"] = str(data_dir() / "demo")
    environment["BREACHCLOCK_DEMO"] = str(demo)
    environment.setdefault("BREACHCLOCK_BASE_URL", f"http://127.0.0.1:{port}")
    code_root = str(Path(__file__).resolve().parent.parent)
    if code_root not in site.getsitepackages():
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, [code_root, environment.get("PYTHONPATH")]))
    return environment


def web_service(listener: socket.socket) -> Service:
    command = (
        *PYTHON,
        "gunicorn",
        f"--bind=fd://{listener.fileno()}",
        "--config=python:breachclock.web_server",
        "--no-control-socket",
        "breachclock.wsgi",
    )
    return Service("web", command, shared_files=(listener.fileno(),))


def background_services() -> dict[str, Service]:
    celery = (*PYTHON, "celery", "--quiet", "--app=breachclock.celery")
    worker = (*celery, "worker", "--without-gossip", "--without-mingle", "--without-heartbeat")
    # A poll mostly waits. With a thread for each, a slow source holds up no other.
    threads = ("--pool=threads", "--concurrency=48")
    commands = {
        "reminders": (*worker, "--pool=solo", "--queues=reminders", "--hostname=reminders@%h"),
        "worker": (*worker, *threads, "--queues=general", "--hostname=general@%h"),
        "beat": (*celery, "beat"),
    }
    return {name: Service(name, command) for name, command in commands.items()}
