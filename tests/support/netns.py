"""A network namespace that has only loopback, for outside programs that must reach nothing but our mocks.

    with loopback_only() as net:
        net.start(server_command)           # stopped on leaving, with its children
        net.wait_for_port(9000)
        net.run(client_command, cwd=folder)

The test's own process stays outside, so whatever talks to a server here must be started here too.
"""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

from tests.support import needs

# Brings loopback up (SIOCSIFFLAGS, IFF_UP) and keeps the namespace alive until its input closes.
_HOLDER = """
import fcntl, socket, struct, sys
fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 1))
print("up", flush=True)
sys.stdin.read()
"""
_WAITER = """
import socket, sys, time
deadline = time.monotonic() + float(sys.argv[2])
while socket.socket().connect_ex(("127.0.0.1", int(sys.argv[1]))):
    if time.monotonic() > deadline:
        sys.exit("nothing listens on port " + sys.argv[1])
    time.sleep(0.05)
"""
_IS_ROOT = os.name != "nt" and os.geteuid() == 0


class Namespace:
    def __init__(self, holder_pid):
        as_user = [] if _IS_ROOT else ["--user", "--preserve-credentials"]
        self._enter = ["nsenter", "--target", str(holder_pid), "--net", *as_user, "--"]
        self._started = []

    def wrap(self, command):
        """The command line that runs `command` in the namespace."""
        return [*self._enter, *map(str, command)]

    def run(self, command, *, code=0, input="", timeout=300, **options):
        """Runs to the end, checks the exit code (None: any) and returns the finished process."""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        child = self.start(command, encoding="utf-8", errors="replace", **pipes, **options)
        out, err = child.communicate(input, timeout=timeout)
        assert code in (None, child.returncode), f"{command}: exit {child.returncode}\n{out}\n{err}"
        return subprocess.CompletedProcess(command, child.returncode, out, err)

    def start(self, command, **options):
        """Starts a process in a group of its own. `options` are Popen's."""
        options.setdefault("stdin", subprocess.DEVNULL)
        child = subprocess.Popen(self.wrap(command), start_new_session=True, **options)
        self._started.append(child)
        return child

    def wait_for_port(self, port, timeout=60):
        self.run([sys.executable, "-I", "-c", _WAITER, port, timeout])

    def stop(self):
        for child in self._started:
            # The id of a process that has been waited for may by now be another's.
            if child.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGKILL)
            with child:
                pass


@contextmanager
def loopback_only():
    as_user = [] if _IS_ROOT else ["--map-root-user"]
    needs.not_quick()
    needs.namespace("--net", *as_user)
    command = ["unshare", "--net", *as_user, sys.executable, "-I", "-c", _HOLDER]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as holder:
        assert holder.stdout.readline() == "up\n"
        namespace = Namespace(holder.pid)
        try:
            yield namespace
        finally:
            namespace.stop()
