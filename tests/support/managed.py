"""Scripted models whose servers stagebench starts and stops, as it does llama-server."""

import json
import sys

from tests.support.suites import ROOT, processes_with
from tests.support.weights import write_gguf


def managed_rig(bench, server):
    """The rig's section of the matrix."""
    program = f"{sys.executable} -IS {ROOT}/tests/support/relayed_llama.py {server.port}"
    bench.write("llama-server", f'#!/bin/sh\nexec {program} "$@"\n')
    (bench.folder / "llama-server").chmod(0o755)
    server.documents |= {
        "/health": {},
        "/props": {"default_generation_settings": {"n_ctx": 65536}, "total_slots": 1},
        "/apply-template": lambda request: {"prompt": json.dumps(request)},
        "/tokenize": {"tokens": [1]},
    }
    return {"llama_server": "llama-server"}


def managed_model(bench, server, name, script, **entry):
    server.add(f"{name}.gguf", script)
    return {"gguf": str(write_gguf(bench.folder / f"{name}.gguf")), **entry}


def managed_servers(server):
    """Their process ids, without the shells that guard them."""
    found = processes_with(f"relayed_llama.py\0{server.port}\0--")
    return sorted(pid for pid, command in found.items() if "--model" in command)
