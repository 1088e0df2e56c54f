"""A PostgreSQL server for one test module, and a way to it that can be cut."""
import contextlib
import select
import socket
import subprocess
import threading
from pathlib import Path
from urllib.parse import urlsplit

WITH_POSTGRES = Path(__file__).resolve().parents[1] / "support" / "with-postgres"


class Server:
    """Up until the `with` block ends, or this process does."""

    def __enter__(self):
        hold = 'echo "$SCHED_TEST_POSTGRES $SCHED_TEST_POSTGRES_CTL"; cat'
        self.keeper = subprocess.Popen([WITH_POSTGRES, "sh", "-c", hold], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                       text=True)
        self.url, self.ctl = self.keeper.stdout.readline().split()
        self.port, self.password = urlsplit(self.url).port, urlsplit(self.url).password
        return self

    def __exit__(self, *_):
        self.keeper.communicate(timeout=60)

    def control(self, *arguments):
        subprocess.run([self.ctl, *arguments], check=True, timeout=60)


class Proxy:
    """Passes bytes to a loopback port. While `flowing` is clear they vanish, and neither end is told."""

    def __init__(self, target):
        self.target = target
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.flowing = threading.Event()
        self.flowing.set()
        self.closed = False

    def __enter__(self):
        threading.Thread(target=self.accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closed = True
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self.carry, args=(self.listener.accept()[0],), daemon=True).start()

    def carry(self, client):
        with client, contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.target)) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while not self.closed:
                for end in select.select([client, server], [], [], 0.2)[0]:
                    if not self.flowing.is_set():
                        self.flowing.wait(60)
                        return
                    if not (data := end.recv(65536)):
                        return
                    (server if end is client else client).sendall(data)
