"""S3 and the Hub. The servers and every client run where there is only loopback, with dummy credentials."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

from locator.share.formats.manifests import Manifest, name_time
from tests.support import mock_hub
from tests.support.cli import LOCATOR
from tests.support.netns import loopback_only
from tests.support.talk import files_holding
from tests.support.tools import CHECKOUT, conda_tool

PORT = 8333
ENDPOINT = f"http://127.0.0.1:{PORT}"
WORD = "quokkaberry"
AWS = {
    "AWS_ACCESS_KEY_ID": "dummy",
    "AWS_SECRET_ACCESS_KEY": "dummy-secret",
    "AWS_ENDPOINT_URL": ENDPOINT,
    "AWS_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
}
HUB = {"HF_ENDPOINT": ENDPOINT, "HF_TOKEN": "dummy", "HF_HUB_OFFLINE": "0"}
DATASET = "hf://datasets/team/shop"
# A hook's process. Its pause is real only in that the clock moves on.
AFTER_A_TURN = """
import pathlib, time
from locator.agents.worker import work
from locator.workspace import Workspace
clock, pause, ahead = time.time, time.sleep, 0
def sleep(seconds):
    global ahead
    if seconds < 10:
        return pause(seconds)
    print(round(seconds))
    ahead += seconds
time.sleep, time.time = sleep, lambda: clock() + ahead
work(Workspace.find(pathlib.Path()), "turn")
"""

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


def serve(net, mock, *args):
    net.start([sys.executable, "-m", f"tests.support.{mock}", PORT, *args], cwd=CHECKOUT)
    net.wait_for_port(PORT)


def test_s3(ann, bob, tmp_path):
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
        net.run([sys.executable, "-c", MAKE_BUCKET], env=os.environ | AWS)
        run = runner(net, AWS)
        share_and_forget(run, ann, bob, "s3://memory/shop")
        stored = net.run([sys.executable, "-c", READ_BUCKET], env=os.environ | AWS).stdout
        assert "full jitter" in stored and WORD not in stored

        refused = run(ann, "sync", code=2, AWS_SECRET_ACCESS_KEY="another-dummy")
        assert "AWS_SECRET_ACCESS_KEY" in refused.stderr
        os.killpg(server.pid, signal.SIGKILL)
        assert "Cannot use s3://memory/shop" in run(bob, "sync", code=2).stderr


def test_a_bucket_is_found_in_another_region(ann, bob, drive):
    ann.remember("decision", "Retries use full jitter"), ann.push(drive)
    with loopback_only() as net:
        serve(net, "mock_s3", drive.parent, "eu-north-1")
        assert "pulled 1 memory" in runner(net, AWS)(bob, "sync", "--pull", "s3://memory/team").stdout


@pytest.fixture
def hub(tmp_path):
    with loopback_only() as net:
        serve(net, "mock_hub", tmp_path / "hub", "dummy")
        yield net


@pytest.fixture
def dataset(tmp_path):
    return tmp_path / "hub" / "team" / "shop"


def commits(dataset):
    return json.loads(dataset.with_suffix(".json").read_text())["commits"]


def test_hub(ann, bob, hub, dataset):
    run, about = runner(hub, HUB), dataset.with_suffix(".json")
    share_and_forget(run, ann, bob, DATASET)
    assert json.loads(about.read_text()) == {"private": True, "commits": 2}
    assert f"locator sync {DATASET}" in (dataset / "README.md").read_text()
    assert not files_holding(WORD, dataset, ann.home, bob.home)

    refused = run(ann, "sync", code=2, HF_TOKEN="another-dummy").stderr
    assert "401: Invalid credentials" in refused and "HF_TOKEN" in refused
    about.write_text(json.dumps({"private": False, "commits": 2}))
    bob.talk("bobs").user("Private words")
    assert "PUBLIC" in run(bob, "sync", "--conversations", "all", code=2).stderr


def test_the_hubs_limits(ann, bob, hub, dataset):
    run, about = runner(hub, HUB), dataset.with_suffix(".json")
    ann.remember("decision", "Retries use full jitter")
    run(ann, "sync", DATASET, "--conversations", "all", "--background", "--yes")
    (part,) = (dataset / "parts").iterdir()

    def pause_after_a_turn(name):
        ann.talk(name).user(f"More about {name}")
        done = hub.run(
            [sys.executable, "-c", AFTER_A_TURN], cwd=ann.repo.root, env=os.environ | ann.env | HUB
        )
        assert files_holding(f"More about {name}", dataset)
        return int(done.stdout)

    assert 0 < pause_after_a_turn("zeppelins") <= 300 and commits(dataset) == 2
    # Teammates have used three quarters of the hour's commits.
    (theirs := part.with_name("0" * 16)).mkdir()
    empty = Manifest(json.loads(min(part.glob("*.json")).read_bytes())["project"], "Cy", [], []).encode()
    for number in range(96):
        (theirs / f"{name_time(time.time() - 600)}-{number:08x}.json").write_bytes(empty)
    assert 2400 < pause_after_a_turn("blimps") <= 3000 and commits(dataset) == 3

    talk = ann.talk("long")
    for number in range(mock_hub.LFS_FROM // 10_000):
        talk.user(f"Part {number}. " + "We go on and on. " * 600)
    for number in range(mock_hub.ENTRIES_A_FOLDER - len(list(part.iterdir()))):
        (part / f"{number}.old").touch()
    assert "403: You have read access but not" in run(ann, "sync", code=2, HF_TOKEN="dummy-read").stderr
    about.write_text(json.dumps({"private": True, "commits": mock_hub.COMMITS_AN_HOUR}))
    refused = run(ann, "sync", code=2).stderr
    assert "(128 per hour). You can retry this action in about 1 hour." in refused and "lost" in refused
    about.write_text(json.dumps({"private": True, "commits": 0}))
    run(ann, "sync")
    assert commits(dataset) == 1 and files_holding("Part 99. ", dataset.parent.parent / "lfs")
    assert len(list((dataset / "parts").iterdir())) == 3
    run(bob, "sync", "--pull", DATASET)
    assert bob.turns() == ann.turns()
