"""An S3-compatible server of the tests' own: SeaweedFS, on 127.0.0.1."""

import json
import subprocess
import uuid
from pathlib import Path
from urllib.parse import quote

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests.system.processes import free_ports, wait_for

KEY, SECRET = "breachclock", "only/for+tests"
PORTS = [f"-{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]


def files_url(bucket, endpoint, secret=SECRET):
    return f"s3://{KEY}:{quote(secret, safe='')}@{bucket}?endpoint={endpoint}&region=us-east-1"


class SeaweedFS:
    def __init__(self, folder):
        self.ports = ports = dict(zip(PORTS, free_ports(len(PORTS)), strict=True))
        self.endpoint, self.bucket = f"http://127.0.0.1:{ports['-s3.port']}", "breachclock"
        user = {"name": KEY, "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [user]}))
        command = [
            *("weed", "server", "-s3", f"-dir={folder}", f"-s3.config={folder / 's3.json'}"),
            *("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-s3.port.iceberg=0"),
            *("-master.peers=none", "-master.volumeSizeLimitMB=64", "-volume.max=32"),
            "-volume.minFreeSpace=64MiB",
            *(f"{flag}={port}" for flag, port in ports.items()),
        ]
        with (folder / "weed.log").open("w") as log:
            self.process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
        self.client = boto3.client(
            "s3",
            endpoint_url=self.endpoint,
            region_name="us-east-1",
            aws_access_key_id=KEY,
            aws_secret_access_key=SECRET,
            config=Config(retries={"total_max_attempts": 1}, proxies={}),
        )

    def __enter__(self):
        try:
            wait_for(self.takes_a_file, "SeaweedFS")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        for port in self.ports.values():
            for leftover in Path("/tmp").glob(f"seaweedfs-*-{port}.sock"):
                leftover.unlink()

    def takes_a_file(self):
        assert self.process.poll() is None, "SeaweedFS ended"
        try:
            if not self.client.list_buckets().get("Buckets"):
                self.client.create_bucket(Bucket=self.bucket)
            return self.client.put_object(Bucket=self.bucket, Key="ready", Body=b"ready")
        except (BotoCoreError, ClientError):
            return None

    def new_folder(self):
        return files_url(f"{self.bucket}/{uuid.uuid4().hex}", self.endpoint)
