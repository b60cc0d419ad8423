"""A real `furiwake serve` process on a free loopback port, and a little data for it."""

import os
import re
import subprocess
import sys
import time

import httpx

ROWS = {
    "スポーツ": [
        "サッカーの試合で勝利",
        "野球の投手が完封",
        "テニス大会で優勝",
        "監督が選手を称賛",
    ],
    "経済": ["株価が大きく上昇", "円安で輸出が増加", "銀行が金利を引き上げ", "企業の決算は黒字"],
    "グルメ": ["ラーメンの名店を紹介", "旬の野菜で料理", "新作ケーキが人気", "寿司の食べ放題"],
}
TEXTS = [text for texts in ROWS.values() for text in texts]
LABELS = [label for label, texts in ROWS.items() for _ in texts]


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return result


def as_answer(prediction):
    """A library prediction as the API gives it."""
    return {
        "label": prediction.label,
        "probability": prediction.probability,
        "reason": prediction.reason,
        "probabilities": {str(label): p for label, p in prediction.probabilities.items()},
    }


class Service(httpx.Client):
    """The process, and a client for it. Its home and temporary files are under `folder`."""

    def __init__(self, folder, model, *options, env=None):
        self.folder, self.model, self.temporary = folder, model, folder / "temporary"
        self.temporary.mkdir(exist_ok=True)
        self.log = folder / "log.txt"
        places = dict.fromkeys(["TMPDIR", "TEMP"], self.temporary)
        places |= dict.fromkeys(["XDG_CONFIG_HOME", "APPDATA"], folder / "home")
        command = [sys.executable, "-m", "furiwake", "serve", "-m", model, "--port", "0", *options]
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                list(map(str, command)),
                stdout=log,
                stderr=log,
                env={**os.environ, "PYTHONIOENCODING": "utf-8", **places, **(env or {})},
            )
        try:
            self.url = wait_for(self._announced, 180).group()
            super().__init__(base_url=self.url, timeout=180, trust_env=False)
            wait_for(self.is_up, 180)
        except BaseException:
            self.process.kill()
            raise

    def _announced(self):
        assert self.process.poll() is None, self.logged()
        return re.search(r"http://\S+:\d+", self.logged())

    def is_up(self):
        try:
            return self.get("/healthz").is_success
        except httpx.TransportError:
            return False

    def logged(self):
        return self.log.read_text("utf-8")

    def classify(self, text, **request):
        response = self.post("/classify", json={"texts": [text]}, **request)
        return response.raise_for_status().json()["predictions"][0]

    def correct(self, text, label):
        response = self.post("/feedback", json={"text": text, "label": label})
        return response.raise_for_status().json()["id"]

    def corrections(self):
        return self.get("/feedback?format=json").raise_for_status().json()

    def metric(self, name):
        lines = self.get("/metrics").text.splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(name))

    def undo_all(self):
        while rows := self.corrections():
            self.delete(f"/feedback/{rows[-1]['id']}").raise_for_status()

    def stop(self):
        self.close()
        self.process.terminate()
        self.process.wait(60)
