"""Kills, restarts, replaced files and several workers."""

import hashlib
import os
import random
import re
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from subprocess import PIPE, STDOUT, Popen

import httpx
import psutil
import pytest
from serve.service import LABELS, TEXTS, as_answer, wait_for

import furiwake
from furiwake.serve import Options
from furiwake.serve.live import LiveModel

TEXT = "サッカーの試合で株価が上昇"


@pytest.mark.skipif(sys.platform != "linux", reason="forks a process that has loaded libraries")
def test_twenty_kills_lose_no_acknowledged_correction(start, model_file):
    chance, numbers, acknowledged = random.Random(0), count(), {}

    def stream(client):
        with suppress(httpx.TransportError):
            for number in numbers:
                text, label = f"{TEXTS[number % 12]}、第{number}報", LABELS[number % 12]
                answer = client.post("/feedback", json={"text": text, "label": label})
                assert answer.raise_for_status().json()["id"] not in acknowledged
                acknowledged[answer.json()["id"]] = text, label

    script = Path(__file__).with_name("restarter.py")
    command = [sys.executable, script, "serve", "--port", "0", "-m", model_file]
    with Popen(command, 1, stdin=PIPE, stdout=PIPE, stderr=STDOUT, encoding="utf-8") as restarter:

        def announced(pattern):
            return next(
                found[1] for line in restarter.stdout if (found := re.search(pattern, line))
            )

        for _ in range(20):
            restarter.stdin.write("\n")
            pid, url = int(announced(r"^pid (\d+)")), announced(r"(http://\S+)")
            enough = len(acknowledged) + 3
            client = httpx.Client(base_url=url, timeout=60, trust_env=False)
            with client, ThreadPoolExecutor(3) as pool:
                streams = [pool.submit(stream, client) for _ in range(3)]
                try:
                    wait_for(lambda enough=enough: len(acknowledged) >= enough)
                    time.sleep(chance.uniform(0, 0.05))
                finally:
                    os.kill(pid, signal.SIGKILL)
            assert [ended.exception() for ended in streams] == [None] * 3

    service = start(model_file)
    kept = {row["id"]: (row["text"], row["label"]) for row in service.corrections()}
    assert acknowledged.items() <= kept.items()
    assert service.get("/model").json()["documents"] == len(TEXTS) + len(kept)


def test_a_replaced_file_is_picked_up_and_a_broken_one_is_not(start, model_file):
    service, answers, finished = start(model_file), [], []
    service.correct(TEXT, "グルメ")
    newer = furiwake.train([*TEXTS, "将棋の名人戦"], [*LABELS, "将棋"])

    def keep_asking():
        while not finished:
            answers.append(service.classify(TEXT))

    def file():
        return service.get("/model").json()["file"]

    before = service.classify(TEXT)
    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(keep_asking)
        try:
            model_file.write_bytes(model_file.read_bytes()[:-20])
            assert "damaged" in wait_for(lambda: file()["problem"])
            assert "furiwake_model_file_broken 1" in service.get("/metrics").text
            model_file.unlink()
            wait_for(lambda: "no model file" in file()["problem"])
            service.correct("寿司の名店", "グルメ")
            meanwhile = service.classify(TEXT)
            newer.save(model_file)
            digest = hashlib.sha256(model_file.read_bytes()).hexdigest()
            wait_for(lambda: file() == {"sha256": digest, "problem": None})
        finally:
            finished.append(True)
    asking.result()
    newer.learn([TEXT, "寿司の名店"], ["グルメ"] * 2, recalibrate=False)
    after = as_answer(newer.classify(TEXT))
    assert service.classify(TEXT) == after
    assert answers and all(answer in (before, meanwhile, after) for answer in answers)


def test_every_worker_sees_feedback_at_once_and_a_restart_agrees(start, model_file):
    service = start(model_file, "--workers", 2)
    parent = psutil.Process(service.process.pid)

    # A client keeps its connection, and so its worker. Find one client for each.
    clients = {}

    def connect():
        client = httpx.Client(base_url=service.url, timeout=60, trust_env=False)
        own = client.get("/healthz").extensions["network_stream"].get_extra_info("client_addr")
        for worker in parent.children(recursive=True):
            if any(tuple(link.raddr) == own for link in worker.net_connections()):
                clients.setdefault(worker, client)
        if client not in clients.values():
            client.close()
        return len(clients) == 2

    wait_for(connect)
    pair = list(clients.values())
    for number in range(20):
        text, (writer, reader) = f"{TEXT}、第{number}報", pair if number % 2 else pair[::-1]
        given = writer.post("/feedback", json={"text": text, "label": LABELS[number % 12]}).json()
        if number % 7 == 3:
            writer.delete(f"/feedback/{given['id'] - 2}").raise_for_status()
        if not number:  # The first `learn` loads its kernels, which a request does not wait out.
            wait_for(lambda r=reader: r.get("/model").json()["feedback"]["corrections"])
        answers = [c.post("/classify", json={"texts": [TEXT]}).json() for c in (reader, writer)]
        assert answers[0] == answers[1]
    counted = 'furiwake_requests_total{route="/classify",status="200"} 40.0'
    wait_for(lambda: all(counted in client.get("/metrics").text for client in pair))
    for client in pair:
        client.close()

    service.process.kill()
    wait_for(lambda: not service.is_up())
    with closing(LiveModel(Options(str(model_file)))) as restarted:
        assert restarted.served.corrections == 17
        assert [as_answer(restarted.served.model.classify(TEXT))] == answers[0]["predictions"]
