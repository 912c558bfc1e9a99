"""What `stagebench doctor` finds."""

from collections.abc import Iterator
from pathlib import Path

from stagebench.configuration.matrix import CPU, Matrix, Rig, load_matrix
from stagebench.counts import counted
from stagebench.errors import UserError
from stagebench.sandbox.choice import ready_sandbox
from stagebench.serving.amd_card import find_amd_card
from stagebench.serving.devices import Device
from stagebench.serving.host import Host, host_of
from stagebench.serving.llama import find_llama
from stagebench.serving.memory import choose_sampler
from stagebench.serving.weights import inspect_weights
from stagebench.trials.plan import toolchain_versions

Finding = tuple[str, str]


def diagnose(models_file: Path, names: list[str], back_end: str) -> Iterator[Finding]:
    try:
        sandbox = ready_sandbox(back_end, lambda words: None)
        versions = toolchain_versions(sandbox)
        shown = ", ".join(
            f"{name} {versions[name]}" for name in ("rustc", "ruby-railties", "python3", "nodejs", "golang-go")
        )
        yield "ok", f"sandbox: {sandbox.name}, with {shown}"
        if advice := sandbox.advice():
            yield "note", advice
    except UserError as error:
        yield "fault", f"sandbox: {error}"
    try:
        matrix = load_matrix(models_file)
        chosen = matrix.named(names) if names else list(matrix.models)
        for rig in dict.fromkeys(matrix.models[name].rig or "" for name in chosen if matrix.models[name].local):
            yield from _rig(matrix, rig)
    except UserError as error:
        yield "fault", str(error)
        return
    for name in chosen:
        try:
            yield from _model(matrix, name)
        except UserError as error:
            yield "fault", f"{name}: {error}"


def _rig(matrix: Matrix, name: str) -> Iterator[Finding]:
    if host := matrix.rigs[name].host:
        yield "note", f"the rig {name} is on {host}; run doctor there"
    elif (llama := find_llama(matrix, matrix.rigs[name])) is None:
        yield "fault", "llama-server: not found. Run: stagebench setup"
    else:
        yield "ok", f"llama-server: {llama.executable}, version {llama.build}"
        for device in llama.devices:
            sampled = (
                "its memory is sampled" if choose_sampler(device.id, device.name) else "its memory is not measured"
            )
            kind = " (integrated)" if device.integrated else ""
            yield "ok", f"{device.id}: {device.name}{kind}, {device.free_mib} of {device.total_mib} MiB free; {sampled}"
            yield from card_findings(device)
        if not llama.devices:
            yield "note", "llama-server sees no GPU, so GPU memory is not measured"


def card_findings(device: Device, root: Path = Path("/")) -> Iterator[Finding]:
    if device.integrated or (card := find_amd_card(device, root)) is None:
        return
    if card.resizable_bar:
        yield "ok", f"{device.id}: Resizable BAR is on"
    else:
        allowed = "a staging buffer in system memory is allowed for, and is no spill"
        yield "note", f"{device.id}: Resizable BAR is off, so {allowed}. The firmware's settings can turn it on"
    if card.suspends_when_idle:
        remedy = f"echo on | sudo tee {card.folder}/device/power/control"
        cost = "That is not taken for a spill, but it slows the next reply"
        yield "note", f"{device.id}: it has no display, and suspends when idle. {cost}. To stop it: {remedy}"
    else:
        yield "ok", f"{device.id}: it stays awake when idle"


def _model(matrix: Matrix, name: str) -> Iterator[Finding]:
    model, rig = matrix.models[name], matrix.rig_of(name)
    host = Host(matrix, host_of(matrix, name), lambda words: None)
    if not model.local:
        host.describe(name)
        yield "ok", f"{name}: served at {model.base_url}; it is checked when a run starts"
    elif rig.host:
        yield "note", f"{name}: on {rig.host}"
    else:
        if (path := host.present_weights(name)) is not None:
            host.refuse_unfit(model, path)
        if find_llama(matrix, rig) is None:  # which the rig's own line says, and without which there are no devices
            return
        if remark := host.device_remark(name):
            yield "note", f"{name}: {remark}"
        yield _fit(host, name, rig, path)


def _fit(host: Host, name: str, rig: Rig, path: Path | None) -> Finding:
    need, cap, device = host.estimate(name) or 0, (rig.vram_cap_gib or 0) * 1024, host.device(name)
    if cap and need > cap and not host.is_put_on_cpu(name):
        return "note", f"{name}: cannot be tested on this rig: it needs about {need:.0f} MiB, and the cap is {cap:.0f}"
    if obstacle := host.obstacle(name):
        return "note", f"{name}: cannot be tested on this rig: {obstacle}"
    if path is None:
        return "note", f"{name}: not downloaded, so its fit is unknown. Run: stagebench setup --model {name}"
    weights = inspect_weights(path)
    facts = [
        weights.quantization,
        f"about {need:.0f} MiB on {'the CPU' if device == CPU else device}",
        (layers := host.cpu_moe(name, weights)) and f"the experts of {counted(layers, 'layer')} in system memory",
        weights.sees_images and "text suite only",
    ]
    return "ok", f"{name}: {', '.join(str(fact) for fact in facts if fact)}"
