"""Starting an engine's FastCGI pool behind nginx, on loopback."""

import contextlib
import http.client
import json
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent

NGINX = """
daemon off; master_process off; pid {folder}/nginx.pid; error_log {folder}/nginx.log;
events {{}}
http {{
    access_log off; keepalive_requests 1000000;
    client_body_temp_path {folder}/body; fastcgi_temp_path {folder}/fastcgi; proxy_temp_path {folder}/proxy;
    uwsgi_temp_path {folder}/uwsgi; scgi_temp_path {folder}/scgi;
    server {{
        listen 127.0.0.1:{port}; root {script.parent};
        location / {{
            include /etc/nginx/fastcgi_params;
            fastcgi_param SCRIPT_FILENAME {script};
            fastcgi_pass unix:{folder}/pool.sock;
        }}
    }}
}}
"""


def prepare_storage(folder):
    for name in "sessions", "views":
        (folder / name).mkdir()
    with contextlib.closing(sqlite3.connect(folder / "shop.sqlite")) as database, database:
        database.executescript("""
            create table authors (id integer primary key, name text);
            create table books (id integer primary key, author_id integer, title text, cents integer, topics text);
            create index by_author on books (author_id);""")
        database.executemany("insert into authors values (?, ?)", [(n, f"Author <{n}>") for n in range(50)])
        topics = ["sea", "weather", "maps", "history"]
        books = [(n, n % 50, f"Tides & currents, part {n}", n * 7919 % 9000, json.dumps(topics[n % 3 :])) for n in range(1000)]
        database.executemany("insert into books values (?, ?, ?, ?, ?)", books)


def await_socket(family, address):
    for _ in range(3000):
        with socket.socket(family) as probe:
            if probe.connect_ex(address) == 0:
                return
        time.sleep(0.01)
    raise SystemExit(f"nothing listens at {address}")


class Site:
    """`command` is given the path of the socket to listen on. `folder` keeps the application's own caches."""

    def __init__(self, command, environment, script, folder):
        self.running = contextlib.ExitStack()
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.port = listener.getsockname()[1]
        (folder / "pool.sock").unlink(missing_ok=True)
        (folder / "nginx.conf").write_text(NGINX.format(folder=folder, port=self.port, script=HERE / script))
        caches = {f"APP_{name.upper()}_CACHE": f"{folder}/{name}.php" for name in ("services", "packages")}
        with self.running:
            self.pool = self.start(command(str(folder / "pool.sock")), environment | caches | {"STORAGE": str(folder)}, folder)
            self.start([shutil.which("nginx") or "/usr/sbin/nginx", "-e", folder / "nginx.log", "-c", folder / "nginx.conf"], {}, folder)
            await_socket(socket.AF_UNIX, str(folder / "pool.sock"))
            await_socket(socket.AF_INET, ("127.0.0.1", self.port))
            self.connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
            self.running = self.running.pop_all()

    def start(self, command, environment, folder):
        with open(folder / "servers.log", "a") as log:
            # php-cgi ends its whole process group.
            process = subprocess.Popen(command, env=environment, stderr=log, start_new_session=True)
        self.running.enter_context(process)
        self.running.callback(process.send_signal, signal.SIGTERM)
        return process

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.connection.close()
        self.running.close()

    def get(self, target, cookie=""):
        """The response, its body, and the seconds that it took."""
        start = time.perf_counter()
        self.connection.request("GET", target, headers={"Cookie": cookie, "Host": "shop.test"})
        response = self.connection.getresponse()
        body = response.read()
        if response.status != 200 or not body.startswith(b"<!doctype html>"):
            raise SystemExit(f"{target} gave {response.status}: {body[:2000].decode(errors='replace')}")
        return response, body, time.perf_counter() - start

    def memory(self):
        """For each process under the master, the KiB that it has resident and shares with no file."""
        found = {}
        for process in filter(str.isdigit, os.listdir("/proc")):
            with contextlib.suppress(OSError, KeyError):
                fields = dict(line.split(":", 1) for line in Path(f"/proc/{process}/status").read_text().splitlines())
                if int(fields["PPid"]) == self.pool.pid:
                    found[int(process)] = int(fields["RssAnon"].split()[0])
        return found
