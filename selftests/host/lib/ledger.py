#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Random lives of a host. A ledger of who ran is the oracle for JSON and CSV."""

import csv
import io
import json
import random
import re
import subprocess
import sys
from collections import Counter

SEEDS = range(12)
EVENTS = ("cycles", "load_walk_cycles", "store_walk_cycles")
PIECES = (b"a", b"\\", b"134", b"\\x2d", b"=", b"@", b";", b",", b'"', b" ", b"\t", b"\r",
          b"\x1b", b"\xff", b"\xc2\x9b", b"\xe2\x80\xae", b"\xed\xa0\x80", "é日".encode())


def octal(name: bytes) -> str:
    return "".join(f"\\{byte:03o}" for byte in name)


def unescape(text: str) -> bytes:
    return re.sub(rb"\\([0-3][0-7][0-7])", lambda m: bytes([int(m[1], 8)]), text.encode())


class Host:
    """Writes a script for mkrecording, and what each interval of it must show."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.script = ["pmu cpu x x " + " ".join(EVENTS), "cpu 1 0", "snapshot"]
        self.cgroups: list[bytes] = [b""]
        self.processes: dict[int, tuple[bytes, bytes]] = {}
        self.runs: list[tuple[object, bytes, int, list[int]]] = []
        self.intervals: list[list] = []
        if seed % 2:
            self.script.insert(0, "future")
        for _ in range(300):
            self.random.choice([self.mkdir, self.fork, self.fork, self.fold, self.move,
                                self.snapshot] + [self.run] * 10)()
            if self.random.random() < 0.01:
                self.script.append("reload")
                self.runs = []
        self.snapshot()

    def name(self) -> bytes:
        return b"".join(self.random.choices(PIECES, k=self.random.randint(1, 4)))[:15]

    def mkdir(self) -> None:
        self.cgroups.append(self.random.choice(self.cgroups) + b"/" + self.name())
        self.script.append("cgroup " + octal(self.cgroups[-1]))

    def fork(self) -> None:
        pid = len(self.script)
        self.processes[pid] = (self.name(), self.random.choice(self.cgroups))
        self.script.append(f"process {pid} " + " ".join(map(octal, self.processes[pid])))

    def pick(self) -> int:
        if not self.processes:
            self.fork()
        return self.random.choice(list(self.processes))

    def move(self) -> None:
        pid = self.pick()
        self.processes[pid] = (self.processes[pid][0], self.random.choice(self.cgroups))
        self.script.append(f"move {pid} {octal(self.processes[pid][1])}")

    def fold(self) -> None:
        pid = self.pick()
        gone = (pid, self.processes.pop(pid)[0])
        self.script += [f"exit {pid}", f"fold {pid}"]
        self.runs = [((None, b"[exited]") if who == gone else who, *rest)
                     for who, *rest in self.runs]

    def run(self) -> None:
        pid, cpu = self.pick(), self.random.randrange(2)
        counts = [self.random.randrange(1, 2 ** self.random.choice((4, 30, 54))) for _ in EVENTS]
        self.script.append(f"run {pid} {cpu} " + " ".join(map(str, counts)))
        self.runs.append(((pid, self.processes[pid][0]), self.processes[pid][1], cpu, counts))

    def snapshot(self) -> None:
        self.script.append("snapshot")
        self.intervals.append(self.runs)
        self.runs = []


def owners(command: str, process: object, path: bytes, cpu: int) -> list:
    if command == "cgroups":
        parts = path.split(b"/")
        return [b"/".join(parts[:depth + 1]) or b"/" for depth in range(len(parts))]
    return [process if command == "ps" else cpu]


def owner(command: str, row: dict) -> object:
    if command == "ps":
        return (int(row["pid"]) if row["pid"] else None, unescape(row["comm"]))
    return unescape(row["path"]) if command == "cgroups" else int(row["cpu"])


def check_interval(command: str, runs: list, rows: list[dict]) -> None:
    wanted: Counter = Counter()
    for *where, counts in runs:
        for who in owners(command, *where):
            wanted.update({(who, event): count for event, count in zip(EVENTS, counts)})
    got = Counter({(owner(command, row), event): int(row[event])
                   for row in rows for event in EVENTS})
    assert +got == wanted, f"{command}: {got - wanted} too much, {wanted - got} missing"
    walks = [int(row["load_walk_cycles"]) + int(row["store_walk_cycles"]) for row in rows]
    assert command == "cpus" or walks == sorted(walks, reverse=True), "not ranked"
    for row, walk in zip(rows, walks):
        if walk:
            share = 100 * walk / int(row["cycles"])
            assert abs(float(row["walk_pct"]) / share - 1) < 1e-5, f"{row}: not {share}"


def check_host(host: Host) -> None:
    recording = subprocess.run(["mkrecording"], input="\n".join(host.script).encode(),
                               stdout=subprocess.PIPE, check=True).stdout

    def tool(*args: str) -> str:
        text = subprocess.run(["tlbwalk", *args, "--from", "-"], input=recording,
                              capture_output=True, check=True).stdout.decode()
        assert text.replace("\n", "").isprintable(), f"{args}: a control character"
        return text

    for command in ("ps", "cgroups", "cpus"):
        tool(command)
        documents = [json.loads(line) for line in tool(command, "--json").splitlines()]
        table = list(csv.DictReader(io.StringIO(tool(command, "--csv"))))
        assert not any(re.search(r"^[-=+@ ]|;", cell) for row in table for cell in row.values())
        for document, runs in zip(documents, host.intervals, strict=True):
            check_interval(command, runs, document["processes" if command == "ps" else command])
            check_interval(command, runs,
                           [row for row in table if row["time"] == document["time"]])


def main() -> int:
    failed = False
    print(f"TAP version 13\n1..{len(SEEDS)}")
    for number, seed in enumerate(SEEDS, 1):
        try:
            check_host(Host(seed))
            print(f"ok {number} seed {seed}")
        except (AssertionError, subprocess.CalledProcessError) as error:
            print(f"# {error!r}\nnot ok {number} seed {seed}")
            failed = True
    return int(failed)


sys.exit(main())
