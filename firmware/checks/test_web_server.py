"""The web server on the RISC-V board, reached over loopback."""

import http.client
import re
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

from harness import CHECKS, RUN, BoardCase

HELLO = (200, "Hello &lt;you&gt; 1 1 cli-server")
FORM = {"Content-Type": "application/x-www-form-urlencoded", "Cookie": "id=7", "X-Note": "hi"}


class Site(BoardCase):
    def start(self, *words):
        self.log = self.folder / "log"
        command = [RUN, "riscv", CHECKS / "projects/site", "--serve", "0", "--flash", self.folder / "flash", "--erase", *words]
        with open(self.log, "wb") as log:
            self.server = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=log)
        self.addCleanup(self.server.wait)
        self.addCleanup(self.server.terminate)
        while "the init script failed" not in self.log.read_text():
            self.assertIsNone(self.server.poll(), self.log.read_text())
            time.sleep(0.05)
        self.port = int(re.search(r"127\.0\.0\.1:(\d+)", self.log.read_text())[1])

    def ask(self, target, method="GET", body=None, headers={}):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request(method, target, body, headers)
            self.response = response = connection.getresponse()
            return response.status, response.read().decode()
        finally:
            connection.close()

    def hello(self):
        return self.ask("/hello?name=%3Cyou%3E")

    def test_scripts_and_files(self):
        self.start()
        self.assertEqual(self.hello(), HELLO)
        self.assertEqual(self.ask("/form", "POST", "a[]=1", FORM), (201, '[{"a":["1"]},{"id":"7"},"hi","a[]=1"]'))
        self.assertEqual([self.response.getheader(name) for name in ("Set-Cookie", "Content-Type")], ["seen=yes", "application/json"])
        self.assertEqual(self.ask("/large"), (200, "0123456789" * 20000))
        self.assertEqual(self.ask("/css/site.css"), (200, "body { margin: 0 }\n"))
        self.assertEqual(self.response.getheader("Content-Type"), "text/css; charset=UTF-8")
        for target in ("/", "/css", "/css/", "/hidden.php", "/css/../css/site.css", "/css/%2E%2e/css/site.css", "/../init.php"):
            self.assertEqual(self.ask(target), (404, "router"), target)
        with ThreadPoolExecutor(12) as pool:
            self.assertEqual(set(pool.map(lambda _: self.hello(), range(48))), {HELLO})

    def test_a_failure_costs_only_its_request(self):
        self.start()
        with socket.create_connection(("127.0.0.1", self.port), timeout=120) as waiting:
            waiting.sendall(b"HEAD /large HT")
            failures = [("/fatal",), ("/hog",), ("/spin",), ("/form", "POST", "x" * 70000, FORM), ("/", "GET", None, {"X": "x" * 9000})]
            for failure, status in zip(failures, (500, 500, 500, 413, 431)):
                self.assertEqual((self.ask(*failure)[0], self.hello()), (status, HELLO), failure[0])
            waiting.sendall(b"TP/1.1\r\nHost: board\r\n\r\n")
            self.assertRegex(waiting.makefile("rb").read(), rb"(?s)^HTTP/1.1 200 OK\r\n.*\r\n\r\n\Z")

    def test_the_heap_is_flat(self):
        peaks = []
        for rounds in (10, 334):
            self.start("--ticks", str(3 * rounds), "--stats")
            for _ in range(rounds):
                answers = [self.hello()[0], self.ask("/form", "POST", "a=1", FORM)[0], self.ask("/css/site.css")[0]]
                self.assertEqual(answers, [200, 201, 200])
            self.assertEqual(self.server.wait(60), 0)
            peaks.append(int(re.search(r"heap: (\d+)", self.log.read_text())[1]))
        print(f"(peaks of {peaks} bytes) ", end="", flush=True)
        self.assertLessEqual(peaks[1], peaks[0] + 4096)
