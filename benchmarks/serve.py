"""The service: requests a second beside FastAPI + MeCab + fastText, and a soak with a model swap.

FURIWAKE_DATA=... python benchmarks/serve.py [--quick] [rate] [soak] [mixed] [replay]

Each server is one process on loopback, with the same Uvicorn and no access log. Every request is
one livedoor test article. The exit status is 1 if a target is missed.
"""

import argparse
import asyncio
import hashlib
import json
import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import median, quantiles

import httpx
import peers
import psutil

PARTS = ("rate", "soak", "mixed", "replay")
CONNECTIONS = 64
TARGET_RATIO = 2
FLAT_MEMORY = 0.05


def serve_peer(model_file, port):
    """`async def`, as it is quicker here than a plain `def`, which FastAPI hands to a thread."""
    import fasttext
    import uvicorn
    from fastapi import FastAPI
    from pydantic import BaseModel

    model, app = fasttext.load_model(model_file), FastAPI()

    class Texts(BaseModel):
        texts: list[str]

    @app.post("/classify")
    async def classify(asked: Texts):
        answers = zip(*peers.predict_fasttext(model, asked.texts), strict=True)
        return {"predictions": [{"label": name, "probability": float(p)} for name, p in answers]}

    uvicorn.run(app, port=port, access_log=False, log_level="warning")


@contextmanager
def running(*arguments):
    """Yield the port and the process of a server, once it answers."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    process = psutil.Popen([sys.executable, *map(str, arguments), "--port", str(port)])
    try:
        while True:
            try:
                httpx.get(f"http://127.0.0.1:{port}/healthz", timeout=300, trust_env=False)
                break
            except httpx.TransportError:
                if process.poll() is not None:
                    raise subprocess.CalledProcessError(process.returncode, arguments) from None
                time.sleep(0.2)
        yield port, process
    finally:
        process.terminate()
        process.wait()


def request_for(texts):
    body = json.dumps({"texts": texts}, ensure_ascii=False).encode()
    return (
        b"POST /classify HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
        b"Content-Length: %d\r\n\r\n%b" % (len(body), body)
    )


async def load(port, requests, connections=CONNECTIONS):
    """Each request's seconds, and the count of failures. A connection sends one at a time."""
    seconds, failures = [], 0

    async def connection():
        nonlocal failures
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for request in requests:
            start = time.perf_counter()
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
            seconds.append(time.perf_counter() - start)
            failures += not (head.startswith(b"HTTP/1.1 200") and b'"label"' in body)
        writer.close()

    ended = await asyncio.gather(
        *(connection() for _ in range(connections)), return_exceptions=True
    )
    return seconds, failures + sum(error is not None for error in ended)


def latency(seconds):
    cuts = quantiles(seconds, n=100, method="inclusive")
    return (
        f"p50 {cuts[49] * 1e3:.2f} ms, p99 {cuts[98] * 1e3:.2f} ms, max {max(seconds) * 1e3:.0f} ms"
    )


def compare(servers, requests, count):
    """Alternate between the servers, so that both meet the same noise."""
    rounds = {name: [] for name in servers}
    for _ in range(5):
        for name, (port, process) in servers.items():
            start, cpu = time.perf_counter(), sum(process.cpu_times()[:2])
            seconds, failures = asyncio.run(load(port, islice(cycle(requests), count)))
            assert not failures, f"{name} failed {failures} requests"
            used = sum(process.cpu_times()[:2]) - cpu
            rounds[name].append((count / (time.perf_counter() - start), used / count, seconds))
    print(f"\nMedian of 5 rounds of {count:,} requests over {CONNECTIONS} connections")
    rates = []
    for name, results in rounds.items():
        rate, cpu, seconds = zip(*results, strict=True)
        rates.append(median(rate))
        alone, _ = asyncio.run(load(servers[name][0], iter(requests[:500]), 1))
        print(f"{name}: {rates[-1]:,.0f} requests/s, {median(cpu) * 1e6:.0f} µs of CPU each")
        print(f"  under load: {latency([one for some in seconds for one in some])}")
        print(f"  one connection: {latency(alone)}")
    print(f"Ratio: {rates[0] / rates[1]:.1f} (target {TARGET_RATIO})")
    return rates[0] >= TARGET_RATIO * rates[1]


def soak(server, requests, count, model_file, newer_file):
    port, process = server
    memory, swapped = [], []
    digest = hashlib.sha256(newer_file.read_bytes()).hexdigest()

    def stream(client):
        for sent, request in enumerate(islice(cycle(requests), count), 1):
            if sent == count // 2:
                newer_file.replace(model_file)
            if sent % (count // 10) == 0:
                memory.append(process.memory_info().rss / 1e6)
            if sent == count:
                swapped.append(client.get("/model").json()["file"]["sha256"] == digest)
            yield request

    with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as client:
        for text, label in islice(zip(*peers.read_set("livedoor", "test"), strict=True), 100):
            client.post("/feedback", json={"text": text, "label": label}).raise_for_status()
        start = time.perf_counter()
        seconds, failures = asyncio.run(load(port, stream(client)))
    rate = len(seconds) / (time.perf_counter() - start)
    print(
        f"\nSoak with 100 corrections: {len(seconds):,} requests, {failures} failed, {rate:,.0f}/s"
    )
    print(f"  {latency(seconds)}; new model in service by the end: {swapped == [True]}")
    print("  resident MB after each tenth:", " ".join(f"{size:.0f}" for size in memory))
    is_flat = max(memory[4] / memory[0], memory[-1] / memory[6]) < 1 + FLAT_MEMORY
    return not failures and len(seconds) == count and swapped == [True] and is_flat


async def mixed(port, requests, texts):
    batches = {
        "2,500 articles": list(islice(cycle(text[:1250] for text in texts), 2500)),
        "100,000 headlines": list(islice(cycle(text[:25] for text in texts), 100_000)),
    }
    print("\nOne connection's latency while batches are sent on another")
    for name, batch in batches.items():
        large = asyncio.create_task(load(port, iter([request_for(batch)] * 3), 1))
        following = cycle(requests)
        small = iter(lambda large=large, rest=following: None if large.done() else next(rest), None)
        seconds, failures = await load(port, small, 1)
        large_seconds, large_failures = await large
        assert not failures + large_failures
        print(f"  {name}, {median(large_seconds):.2f} s a batch: {latency(seconds)}")


def replay(model, texts, labels):
    from furiwake.serve.feedback import Correction
    from furiwake.serve.replay import Replay

    def read(ids):
        return [Correction(n, "", texts[n], labels[n]) for n in ids]

    print(f"\nCPU time with {len(texts):,} corrections")
    Replay(model).of([0], read)
    replaying, ids = Replay(model), list(range(len(texts)))
    for name, in_force in {
        "start": ids[:-1],
        "add one": ids,
        "undo the tenth newest": [*ids[:-10], *ids[-9:]],
        "undo the oldest": ids[1:],
    }.items():
        start = time.process_time()
        corrected = replaying.of(in_force, read).model
        print(f"  {name}: {time.process_time() - start:.3f} s")
    answers = zip(model.predict(texts), corrected.predict(texts), labels, strict=True)
    held = [after == label for before, after, label in answers if before != label]
    print(f"  {sum(held)} of the {len(held)} that were mistakes are now answered as corrected")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--quick", action="store_true", help="fewer requests and training rows")
    parser.add_argument("--peer", help=argparse.SUPPRESS)
    parser.add_argument("--port", type=int, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.peer:
        return serve_peer(given.peer, given.port)
    if not set(parts := given.parts or PARTS) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    import furiwake

    texts, labels = (
        rows[:: 3 if given.quick else 1] for rows in peers.read_set("livedoor", "train")
    )
    articles, truth = peers.read_set("livedoor", "test")
    requests, met = [request_for([article]) for article in articles], []
    model = furiwake.train(texts, labels)
    with tempfile.TemporaryDirectory() as folder:
        model_file, newer_file, peer_file = (Path(folder) / name for name in ("a", "b", "peer"))
        model.save(model_file)
        with running("-m", "furiwake", "serve", "-m", model_file) as ours:
            if "rate" in parts:
                peers.train_fasttext(texts, labels, 1 if given.quick else 50).save_model(
                    str(peer_file)
                )
                with running(__file__, "--peer", peer_file) as peer:
                    servers = {"furiwake": ours, "FastAPI + MeCab + fastText": peer}
                    met.append(compare(servers, requests, 1000 if given.quick else 5000))
            if "soak" in parts:
                furiwake.train(texts[10:], labels[10:]).save(newer_file)
                met.append(
                    soak(ours, requests, 50_000 if given.quick else 100_000, model_file, newer_file)
                )
            if "mixed" in parts:
                asyncio.run(mixed(ours[0], requests, articles))
    if "replay" in parts:
        replay(model, articles, truth)
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
