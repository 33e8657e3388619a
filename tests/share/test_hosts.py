"""S3 and the Hub. The servers and every client run where there is only loopback, with dummy credentials."""

import json
import os
import signal
import subprocess
import sys

from tests.support import mock_hub
from tests.support.cli import LOCATOR
from tests.support.netns import loopback_only
from tests.support.talk import files_holding
from tests.support.tools import conda_tool

PORT = 8333
ENDPOINT = f"http://127.0.0.1:{PORT}"
WORD = "quokkaberry"

MAKE_BUCKET = f"""
import time
from pyarrow.fs import S3FileSystem
s3 = S3FileSystem(endpoint_override="{ENDPOINT}", region="us-east-1", allow_bucket_creation=True)
for attempt in range(120):
    try:
        s3.create_dir("memory")
        with s3.open_output_stream("memory/ready") as out:
            out.write(b"1")
        break
    except OSError:
        time.sleep(0.5)
else:
    raise SystemExit("the S3 server takes no writes")
"""
READ_BUCKET = f"""
from pyarrow.fs import FileSelector, S3FileSystem
s3 = S3FileSystem(endpoint_override="{ENDPOINT}", region="us-east-1")
for one in s3.get_file_info(FileSelector("memory/shop", recursive=True)):
    if one.is_file:
        print(s3.open_input_file(one.path).read())
"""


def share_and_forget(run, ann, bob, url):
    ann.remember("decision", "Retries use full jitter")
    id = ann.remember("note", f"The next release is called {WORD}").memory.id
    ann.talk().user("Hello from another machine")
    run(ann, "sync", url, "--conversations", "all", "--name", "team", "--yes")
    assert "pulled 2 memories, 1 turn" in run(bob, "sync", url, "--name", "team").stdout
    bob.forget([id])
    assert "erased 1" in run(bob, "sync", "--yes").stdout
    run(ann, "sync")
    assert ann.texts() == bob.texts() == {"Retries use full jitter"}


def runner(net, variables):
    def run(machine, *args, code=0, **more):
        env = os.environ | machine.env | variables | more
        done = net.run([LOCATOR, *args], cwd=machine.repo.root, env=env, code=code)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


def test_s3(ann, bob, tmp_path):
    variables = {
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy-secret",
        "AWS_ENDPOINT_URL": ENDPOINT,
        "AWS_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    credentials = [{"accessKey": "dummy", "secretKey": "dummy-secret"}]
    identity = {"name": "test", "credentials": credentials, "actions": ["Admin", "Read", "Write", "List"]}
    (config := tmp_path / "s3.json").write_text(json.dumps({"identities": [identity]}))
    (data := tmp_path / "s3").mkdir()
    weed = conda_tool("seaweedfs") / "bin" / "weed"
    options = [f"-dir={data}", "-ip=127.0.0.1", "-s3", f"-s3.port={PORT}", f"-s3.config={config}"]
    options += [
        "-master.peers=none",
        "-master.telemetry=false",
        "-master.volumeSizeLimitMB=16",
        "-volume.max=32",
    ]
    with loopback_only() as net:
        server = net.start([weed, "server", *options], cwd=data, stderr=subprocess.DEVNULL)
        net.wait_for_port(PORT)
        net.run([sys.executable, "-c", MAKE_BUCKET], env=os.environ | variables)
        run = runner(net, variables)
        share_and_forget(run, ann, bob, "s3://memory/shop")
        stored = net.run([sys.executable, "-c", READ_BUCKET], env=os.environ | variables).stdout
        assert "full jitter" in stored and WORD not in stored

        refused = run(ann, "sync", code=2, AWS_SECRET_ACCESS_KEY="another-dummy")
        assert "AWS_SECRET_ACCESS_KEY" in refused.stderr
        os.killpg(server.pid, signal.SIGKILL)
        assert "Cannot use s3://memory/shop" in run(bob, "sync", code=2).stderr


def test_hub(ann, bob, tmp_path):
    variables = {"HF_ENDPOINT": ENDPOINT, "HF_TOKEN": "dummy", "HF_HUB_OFFLINE": "0"}
    dataset, about = tmp_path / "hub" / "team" / "shop", tmp_path / "hub" / "team" / "shop.json"
    with loopback_only() as net:
        net.start([sys.executable, mock_hub.__file__, PORT, tmp_path / "hub", "dummy"])
        net.wait_for_port(PORT)
        run = runner(net, variables)
        share_and_forget(run, ann, bob, "hf://datasets/team/shop")
        assert json.loads(about.read_text()) == {"private": True, "commits": 2}
        assert "locator sync hf://datasets/team/shop" in (dataset / "README.md").read_text()
        assert not files_holding(WORD, dataset, ann.home, bob.home)

        assert "that you may read it" in run(ann, "sync", code=2, HF_TOKEN="another-dummy").stderr
        about.write_text(json.dumps({"private": False, "commits": 2}))
        bob.talk("bobs").user("Private words")
        assert "PUBLIC" in run(bob, "sync", "--conversations", "all", code=2).stderr
