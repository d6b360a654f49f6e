"""A real Dask cluster and a real S3 server, on loopback only."""

import json
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest
import s3fs
from bundling import running
from support import until

HOST = "127.0.0.1"
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


@contextmanager
def dask(role, *arguments, **options):
    """`dask scheduler` or `dask worker`."""
    loopback = ["--host", HOST, "--no-dashboard", "--dashboard-address", f"{HOST}:0"]
    with running(sys.executable, "-m", f"distributed.cli.dask_{role}", *arguments, *loopback, **QUIET, **options) as it:
        yield it


@contextmanager
def scheduler(folder, **options):
    """The process and its address."""
    file = folder / "scheduler.json"
    with dask("scheduler", "--port", 0, "--scheduler-file", file, **options) as process:

        def address():
            with suppress(OSError, ValueError):
                return json.loads(file.read_text())["address"]

        yield process, until(address)


def worker(address, folder, *arguments, **options):
    """It starts in a folder of its own, as on another machine."""
    folder.mkdir(exist_ok=True)
    return dask("worker", address, "--nthreads", 1, "--local-directory", folder, *arguments, cwd=folder, **options)


@contextmanager
def unused_port():
    """One that refuses connections, and that nothing else can take meanwhile."""
    with socket.socket() as held:
        held.bind((HOST, 0))
        yield held.getsockname()[1]


def s3_settings(port):
    """With these, a client asks nobody else for credentials or an address."""
    return {
        "AWS_ENDPOINT_URL": f"http://{HOST}:{port}",
        "FSSPEC_S3_ENDPOINT_URL": f"http://{HOST}:{port}",
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy-secret",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "no_proxy": HOST,
    }


@contextmanager
def s3_server(folder):
    """SeaweedFS with the bucket `archive`, as a file system. Meanwhile the environment leads to it."""
    roles = [f"{role}.port{kind}" for role in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
    with ExitStack() as held:
        ports = {role: held.enter_context(unused_port()) for role in roles}
    env = s3_settings(ports["s3.port"])
    options = ports | {
        **{"ip": HOST, "ip.bind": HOST, "dir": folder, "master.telemetry": "false", "master.peers": "none"},
        **{"s3": "true", "s3.port.iceberg": 0, "s3.localSocket": "s3.sock", "filer.localSocket": "filer.sock"},
        **{"master.volumeSizeLimitMB": 64, "volume.max": 32, "volume.minFreeSpace": "100MiB"},
    }
    command = ["weed", "server", *(f"-{name}={value}" for name, value in options.items())]
    with running(*command, env=env, cwd=folder, **QUIET) as server, pytest.MonkeyPatch.context() as patch:
        for name, value in env.items():
            patch.setenv(name, value)
        store = s3fs.S3FileSystem(endpoint_url=env["AWS_ENDPOINT_URL"], use_listings_cache=False)

        def listening():
            assert server.poll() is None, "SeaweedFS did not start"
            with socket.socket() as probe:
                return not probe.connect_ex((HOST, ports["s3.port"]))

        until(listening)
        store.mkdir("archive")
        yield store
    for role, port in ports.items():  # their place cannot be chosen
        Path(f"/tmp/seaweedfs-{role.partition('.')[0]}-grpc-{port}.sock").unlink(missing_ok=True)
