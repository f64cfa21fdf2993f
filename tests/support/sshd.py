"""A real OpenSSH server on loopback, with keys, settings and a home folder of its own.

We own the listening socket and give each connection to `sshd -i`, so no port is raced for, and a
test can cut the link as a network would. The client reads nothing of the user's own.
"""

import contextlib
import getpass
import os
import shlex
import shutil
import socket
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path

PASSPHRASE = "open <sesame> 1"
PASSED_ON = ("ASAN_OPTIONS", "UBSAN_OPTIONS", "LSAN_OPTIONS", "G_DEBUG")


class Host:
    """A context manager. With `env`, ssh knows these names for it:

    gpu        logs in without a question
    behind     the same, through "gpu" as a jump host
    locked     asks for PASSPHRASE
    stranger   asks whether to trust the host's key
    changed    has another key on record
    denied     offers a key that the server does not accept
    closed     a port of ours on which nobody listens
    """

    def __enter__(self):
        self._program = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
        if not self._program or not shutil.which("ssh"):
            raise unittest.SkipTest("needs the OpenSSH server and client")
        if os.geteuid() == 0:
            # Its empty chroot, which the service would have made.
            Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)
        self._scratch = tempfile.TemporaryDirectory(prefix="warpline-sshd-")
        self.folder = Path(self._scratch.name).resolve()
        self.home = self.folder / "far home"
        self.home.mkdir()
        self.store = self.home / ".local/share/warpline/remote"
        self.accepted_keys = self.folder / "accepted"
        self.env = {"WARPLINE_SSH": shlex.join(["ssh", "-F", str(self.folder / "ssh_config")])}
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._closed = socket.socket()
        self._closed.bind(("127.0.0.1", 0))
        self._connections = []
        self._configure_server()
        self._configure_client()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *failure):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._thread.join()
        self.drop_links()
        self._listener.close()
        self._closed.close()
        self._scratch.cleanup()

    def _make_key(self, name, passphrase=""):
        path = self.folder / name
        command = ["ssh-keygen", "-q", "-t", "ed25519", "-a", "1", "-N", passphrase, "-f", path]
        subprocess.run(command, check=True)
        return path.with_suffix(".pub").read_text()

    def _configure_server(self):
        users = self._make_key("key") + self._make_key("locked", PASSPHRASE)
        (self.folder / "authorized").write_text(users)
        (self.folder / "known").write_text("gpu " + self._make_key("host"))
        (self.folder / "outdated").write_text("gpu " + self._make_key("other"))
        variables = {name: os.environ[name] for name in PASSED_ON if name in os.environ}
        variables |= {"HOME": self.home, "TMPDIR": self.folder, "LC_ALL": "C.UTF-8"}
        assignments = " ".join(f'"{name}={value}"' for name, value in variables.items())
        (self.folder / "sshd_config").write_text(f"""
            HostKey {self.folder}/host
            AuthorizedKeysFile {self.folder}/authorized
            AuthenticationMethods publickey
            PermitOpen 127.0.0.1:{self._listener.getsockname()[1]}
            PermitUserRC no
            StrictModes no
            UsePAM no
            SetEnv {assignments}
        """)

    def _configure_client(self):
        (self.folder / "ssh_config").write_text(f"""
            Host behind
              ProxyJump gpu
            Host stranger
              UserKnownHostsFile {self.accepted_keys}
            Host changed
              UserKnownHostsFile {self.folder}/outdated
            Host closed
              Port {self._closed.getsockname()[1]}
            Host locked
              IdentityFile {self.folder}/locked
            Host denied
              IdentityFile {self.folder}/other
            Host * !locked !denied
              IdentityFile {self.folder}/key
            Host *
              HostName 127.0.0.1
              Port {self._listener.getsockname()[1]}
              User {getpass.getuser()}
              HostKeyAlias gpu
              UserKnownHostsFile {self.folder}/known
              GlobalKnownHostsFile /dev/null
              IdentitiesOnly yes
              IdentityAgent none
              KexAlgorithms curve25519-sha256
        """)

    def _serve(self):
        command = [
            self._program,
            "-i",
            "-f",
            self.folder / "sshd_config",
            "-E",
            self.folder / "log",
        ]
        with contextlib.suppress(OSError):
            while True:
                link, _ = self._listener.accept()
                link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                server = subprocess.Popen(command, stdin=link, stdout=link, start_new_session=True)
                self._connections.append((link, server))

    def count_connections(self):
        return len(self._connections)

    def drop_links(self):
        while self._connections:
            link, server = self._connections.pop()
            with link, contextlib.suppress(OSError):
                link.shutdown(socket.SHUT_RDWR)
            server.wait()

    def traces(self):
        return sorted(self.store.glob("runs/*.warp"))
