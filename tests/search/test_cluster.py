import json
import os
import shutil
import sys
import tempfile

import numpy as np
import pytest

from locator import Project
from tests.support import needs
from tests.support.cli import LOCATOR
from tests.support.environment import SCRIPTS
from tests.support.netns import loopback_only

ADDRESS = "127.0.0.1:6379"
WAIT_FOR_WORKERS = f"""
import ray, sys, time
ray.init("{ADDRESS}")
while ray.cluster_resources().get("CPU", 0) < int(sys.argv[1]):
    time.sleep(0.2)
"""
# Kills one worker node, by the id of its process group, once the first texts have come back.
INDEX_AND_LOSE_A_WORKER = f"""
import locator, os, sys
lost = []
def progress(stage, done, total):
    if stage == "Embedding code" and 0 < done < total and not lost:
        lost.append(os.killpg(int(sys.argv[1]), 9))
report = locator.Project().index(ray="{ADDRESS}", progress=progress)["vectors"]
assert lost and report.complete, report
"""


@pytest.fixture(autouse=True)
def with_ray():
    needs.package("ray")


def all_vectors(project):
    with project._services.vectors.store(project._services.code.corpus()).writing() as table:
        return {key: row for keys, rows in table.batches() for key, row in zip(keys, rows, strict=True)}


def test_a_cluster_that_loses_a_worker_gives_the_vectors_of_a_local_run(repo, with_model):
    for n in range(40):
        repo.write(f"part_{n}.py", "".join(f"def step_{n}_{m}():\n    return {m}\n\n" for m in range(30)))
    # Ray's socket paths must be short.
    scratch = tempfile.mkdtemp(prefix="ray")
    env = os.environ | {"RAY_USAGE_STATS_ENABLED": "0", "RAY_TMPDIR": scratch, "RAY_AUTH_MODE": "disabled"}
    env |= {"RAY_health_check_period_ms": "1000", "RAY_health_check_initial_delay_ms": "1000"}
    start = [SCRIPTS / "ray", "start", "--block", "--disable-usage-stats", "--node-ip-address=127.0.0.1"]
    start += ["--object-store-memory=150000000", "--min-worker-port=0", "--max-worker-port=0"]
    try:
        with loopback_only() as net:
            net.start([*start, "--head", "--num-cpus=0", "--include-dashboard=false"], env=env)
            net.wait_for_port(6379, timeout=180)
            net.run([sys.executable, "-c", WAIT_FOR_WORKERS, 0], env=env)
            # One by one: nodes that start together on one machine pick the same socket name.
            for count in (1, 2):
                worker = net.start([*start, f"--address={ADDRESS}", "--num-cpus=1"], env=env)
                net.run([sys.executable, "-c", WAIT_FOR_WORKERS, count], env=env)
            net.run([sys.executable, "-c", INDEX_AND_LOSE_A_WORKER, worker.pid], cwd=repo.root, env=env)
            repo.write("late.py", "def late():\n    pass\n")
            run = net.run([LOCATOR, "index", "--json", "--ray", ADDRESS], cwd=repo.root, env=env)
            assert json.loads(run.stdout)["vectors"]["added"] == 2
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    project = Project(repo.root)
    from_cluster = all_vectors(project)
    project.index(rebuild=True)
    local = all_vectors(project)
    assert from_cluster.keys() == local.keys() and len(local) > 1200
    assert all(np.array_equal(from_cluster[key], local[key]) for key in local)


def test_an_address_where_nothing_listens_is_refused_at_once(repo):
    with loopback_only() as net:
        run = net.run([LOCATOR, "index", "--ray", ADDRESS], cwd=repo.root, code=2)
    assert "No Ray cluster answers" in run.stderr
