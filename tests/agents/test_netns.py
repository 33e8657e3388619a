import os
import sys

from tests.support.netns import loopback_only


def test_the_namespace_has_a_working_loopback_and_nothing_else(tmp_path):
    with loopback_only() as net:
        serve = [sys.executable, "-m", "http.server", "--bind", "127.0.0.1", "8123"]
        server = net.start(serve, cwd=tmp_path)
        net.wait_for_port(8123)
        assert net.run(["readlink", "/proc/self/ns/net"]).stdout.strip() != os.readlink("/proc/self/ns/net")
        assert net.run(["tail", "-n", "+2", "/proc/net/route"]).stdout == ""
    assert server.returncode is not None
