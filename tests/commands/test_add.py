"""`stagebench add`, on files, a hub and servers of its own."""

import json
import threading
import tomllib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from stagebench.commands.command_line import app
from stagebench.configuration.files import read_toml
from stagebench.configuration.matrix_file import entry_text
from stagebench.errors import UserError
from stagebench.serving.llama_process import free_port
from tests.support.scripted import error
from tests.support.weights import write_gguf, write_large

RIG = "# Ours.\n[rig]\nvram_cap_gib = 15.5\n"
SHAPE = {
    "a__block_count": 40,
    "a__attention__head_count": 32,
    "a__attention__head_count_kv": 8,
    "a__embedding_length": 4096,
    "a__context_length": 262144,
}


@pytest.fixture
def add(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GGML_VK_VISIBLE_DEVICES", "")
    (tmp_path / "models.toml").write_text(RIG)

    def add(*arguments):
        said = CliRunner().invoke(app, ["add", *map(str, arguments)], catch_exceptions=False).output
        return *list(read_toml(tmp_path / "models.toml")["models"].items())[-1], said

    return add


def test_what_the_file_gives_is_taken_and_the_rest_is_said(add, tmp_path):
    template = "{%- if enable_thinking is defined and enable_thinking is false %}<think></think>{% endif %}"
    given = {"general__sampling__temp": 0.7, "general__sampling__top_k": 20, "a__context_length": 32768}
    name, entry, said = add(write_gguf(tmp_path / "Big 3.5-Q8_0.gguf", template=template, **given))
    assert (name, entry.pop("gguf"), entry.pop("context")) == ("big-3.5-q8_0", "Big 3.5-Q8_0.gguf", 32768)
    assert entry == {
        "sampling": {"temperature": 0.7, "top_k": 20},
        "levels": {on: {"chat_template_kwargs": {"enable_thinking": on == "on"}} for on in ("off", "on")},
    }
    assert "Guessed: sampling" not in said
    said = add(write_gguf(tmp_path / "bare.gguf"))[2]
    assert ("Guessed: sampling" in said, "Guessed: context" in said) == (True, True)


@pytest.mark.parametrize(
    ("template", "levels"),
    [
        (
            '{%- if reasoning_effort is not defined %}{% set reasoning_effort = "medium" %}{% endif %}',
            "low medium high",
        ),
        ("{% if reasoning_effort not in ['none', 'high'] %}{% endif %}", "none high"),
        ("{% if not thinking is defined %}{% set thinking = false %}{% endif %}", "off on"),
        ("{% set thinking = message.thinking %}{{ thinking }} enable_thinking", ""),
    ],
)
def test_the_reasoning_switch(add, tmp_path, template, levels):
    assert list(add(write_gguf(tmp_path / "m.gguf", template=template))[1].get("levels", [])) == levels.split()


@pytest.mark.parametrize(
    ("tensor", "mib", "options", "fitted"),
    [
        ("ffn_up", 100, [], {"context": 65536}),
        ("ffn_up", 200, [], {"context": 65536, "kv_cache": "q8_0"}),
        ("ffn_up", 300, [], {"context": 16384, "kv_cache": "q8_0"}),
        ("ffn_up", 300, ["--context", 4096], {"context": 4096}),
        ("ffn_up_exps", 500, [], {"context": 65536, "cpu_moe": "auto"}),
    ],
)
def test_it_is_fitted_to_the_card(add, tmp_path, tensor, mib, options, fitted):
    path = write_large(tmp_path / "m.gguf", {f"blk.{n}.{tensor}.weight": mib for n in range(40)}, **SHAPE)
    entry = add(path, *options)[1]
    assert {key: entry[key] for key in entry.keys() - {"gguf", "sampling"}} == fitted


def test_what_cannot_be_added_changes_nothing(add, tmp_path):
    add(write_gguf(tmp_path / "m.gguf"))
    before = (tmp_path / "models.toml").read_bytes()
    for source, words in {
        "m.gguf": 'already has a model "m"',
        "models/absent.gguf": "there is no file",
        ".": "is a folder",
        write_gguf(tmp_path / "e.gguf", "bert"): "embedding model",
        write_large(tmp_path / "huge.gguf", {"output.weight": 20000}): "choose a smaller quantization",
        f"127.0.0.1:{free_port()}": "did not list its models",
    }.items():
        with pytest.raises(UserError, match=words):
            add(source)
    assert (tmp_path / "models.toml").read_bytes() == before


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("saved", [RIG.rstrip(), RIG.replace("\n", "\r\n")])
def test_the_file_keeps_its_bytes_and_its_style(add, tmp_path, encoding, saved):
    (path := tmp_path / "models.toml").write_bytes(saved.encode(encoding))
    assert add(write_gguf(tmp_path / "año.gguf"))[0] == "año"
    assert path.read_bytes().startswith(saved.encode(encoding))
    assert path.read_bytes().decode(encoding).endswith("\r\n") == ("\r" in saved)


@settings(max_examples=50, derandomize=True, deadline=None, database=None)
@given(st.text(min_size=1), st.text())
def test_any_name_and_path_stay_text(name, path):
    assert tomllib.loads(entry_text(name, {"gguf": path})) == {"models": {name: {"gguf": path}}}


def test_a_servers_models_are_listed(add, server, monkeypatch):
    server.models = dict.fromkeys(["big:latest", "small:3b"])
    server.documents = {
        "/api/version": {"version": "0.24.0"},
        "/api/show": {"details": {}, "parameters": "temperature   0.6\ntop_k   20", "capabilities": ["thinking"]},
        "/api/ps": {"models": [{"name": "big:latest", "context_length": 4096}]},
    }
    with pytest.raises(UserError, match="--model:\n  big:latest\n  small:3b"):
        add(server.url)
    name, entry, said = add(server.url.removesuffix("/v1"), "--model", "big")
    assert (name, list(entry.pop("levels"))) == ("big", ["none", "high"])
    assert entry == {"base_url": server.url, "model": "big:latest", "sampling": {"temperature": 0.6}}
    assert "OLLAMA_CONTEXT_LENGTH" in said
    server.documents = {"/v1/models": error(401, "no key")}
    with pytest.raises(UserError, match="--api-key-env"):
        add(server.url)


def test_a_quantization_on_the_hub_is_read_without_its_download(bench):
    tensors = {f"blk.{n}.ffn_up_exps.weight": 500 for n in range(40)}
    weights, ranges = write_large(bench.folder / "source.gguf", tensors, **SHAPE), []
    names = ["README.md", "mmproj-Q8_0.gguf", "Big-Q8_0.gguf", "Big-UD-Q4_K_M.gguf", "Big-Q4_K_S.gguf"]

    class Hub(BaseHTTPRequestHandler):
        def answer(self, body, size=None):
            self.send_response(200)
            for name, value in {"X-Repo-Commit": "a" * 40, "ETag": '"a"', "Content-Length": size or len(body)}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        def do_HEAD(self):
            self.answer(b"", weights.stat().st_size)

        def do_GET(self):
            if "/tree/" in self.path:
                return self.answer(
                    json.dumps([{"type": "file", "path": n, "size": 1, "oid": ""} for n in names]).encode()
                )
            if not self.path.endswith(".gguf"):
                return self.send_error(404)
            ranges.append(self.headers["Range"])
            with weights.open("rb") as file:
                return self.answer(file.read(2**20))

        def log_message(self, *arguments):
            pass

    bench.write("models.toml", RIG)
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, args=[0.02], daemon=True).start()
        bench.environment |= {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HOME": str(bench.folder / "hub"),
        }
        unnamed = bench.stagebench("add", "org/Big-GGUF")
        for source in ("hf:org/Big-GGUF:q4_k_m", "https://huggingface.co/org/Big-GGUF/blob/main/Big-Q8_0.gguf"):
            assert (done := bench.stagebench("add", source)).status == 0, done.output
        hub.shutdown()
    assert (unnamed.status, "choose from Q4_K_S, Q8_0, UD-Q4_K_M" in unnamed.stderr) == (2, True), unnamed.output
    assert [
        (entry["gguf"], entry["cpu_moe"]) for entry in read_toml(bench.folder / "models.toml")["models"].values()
    ] == [
        ("hf:org/Big-GGUF/Big-UD-Q4_K_M.gguf", "auto"),
        ("hf:org/Big-GGUF/Big-Q8_0.gguf", "auto"),
    ]
    assert [asked.startswith("bytes=0-") for asked in ranges] == [True, True]
