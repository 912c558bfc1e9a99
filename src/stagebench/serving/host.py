"""One rig's machine: it finds what its models need, and serves them."""

import math
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from stagebench.configuration.matrix import CPU, HUB_PREFIX, SMOKE_WEIGHTS, Matrix, Model, Rig
from stagebench.errors import UserError
from stagebench.records.manifest import Hardware, ModelIdentity, ModelManifest, RigManifest, Serving
from stagebench.records.reply import Reply, Request
from stagebench.serving.devices import DISCRETE, choose_device
from stagebench.serving.fit import context_for, cpu_moe_for, estimate_mib, experts_mib, uploaded_mib, weights_mib
from stagebench.serving.hub import HubFile
from stagebench.serving.launch import Launch
from stagebench.serving.llama import Llama, ensure_llama
from stagebench.serving.smoke import build_smoke, smoke_path
from stagebench.serving.weights import Weights, inspect_weights

if TYPE_CHECKING:
    from stagebench.serving.model_server import ModelServer

LARGE_DOWNLOAD = 2**30
_SYSTEM_GIB = 3
"""Of system memory, for the judges and everything else."""

# What an entry may change between the start of a run and its resumption, because none of it shapes a reply.
_NOT_IDENTITY = {
    "gguf", "api_key_env", "concurrency", "load_seconds", "idle_seconds", "total_seconds", "retries", "cases",
    "fallback", "variant_of", "price", "note", "allow_private", "agent", "outage_seconds",
}  # fmt: skip


SERVED = "\0"
"""The host of the models that are already served: this machine, under a key that no rig has."""


def host_of(matrix: Matrix, name: str) -> str:
    model = matrix.models[name]
    return model.rig or "" if model.local else SERVED


class Host:
    def __init__(self, matrix: Matrix, rig: str, say: Callable[[str], None]) -> None:
        self._matrix, self._rig, self._say = matrix, Rig() if rig == SERVED else matrix.rigs[rig], say
        self._servers: dict[str, ModelServer] = {}

    @cached_property
    def llama(self) -> Llama:
        return ensure_llama(self._matrix, self._rig, self._say)

    def is_put_on_cpu(self, name: str) -> bool:
        return (self._matrix.models[name].device or self._rig.device) == CPU

    def device(self, name: str) -> str:
        if self.is_put_on_cpu(name):
            return CPU
        own = self._matrix.models[name].device
        return choose_device(self.llama.devices, own or self._rig.device, None if own else self._rig.name)

    def device_remark(self, name: str) -> str | None:
        """What its owner may not expect of the device that a model gets."""
        if self.is_put_on_cpu(name):
            return None
        wanted, gpu = self._matrix.models[name].device or self._rig.device or "", self.llama.device(self.device(name))
        if gpu and (named := self.llama.device(wanted)) and named != gpu:
            return f"{named} is an integrated GPU, so the rig's own card is used: {gpu}"
        if gpu and gpu.integrated and not all(device.integrated for device in self.llama.devices):
            return f'{gpu} is an integrated GPU; device = "discrete" names the card'
        return None

    def room_mib(self, name: str, *, free: bool = False) -> float:
        """What the cap and the card allow. With `free`, less what other programs have taken."""
        gpu = self.llama.device(self.device(name))
        on_card = math.inf if gpu is None else gpu.free_mib if free else gpu.total_mib
        return min(on_card, (self._rig.vram_cap_gib or math.inf) * 1024)

    def cpu_moe(self, name: str, weights: Weights) -> int:
        model = self._matrix.models[name]
        if model.cpu_moe is None or self.device(name) == CPU:
            return 0
        return cpu_moe_for(model, weights, self.room_mib(name, free=True))

    def present_weights(self, name: str) -> Path | None:
        """None for weights that must be downloaded first."""
        reference = str(self._matrix.models[name].gguf)
        if reference == SMOKE_WEIGHTS:
            return smoke_path() if smoke_path().exists() else None
        return (
            HubFile.parse(reference).cached() if reference.startswith(HUB_PREFIX) else self._matrix.resolve(reference)
        )

    def weights(self, name: str) -> Path:
        if path := self.present_weights(name):
            return path
        reference = str(self._matrix.models[name].gguf)
        if reference == SMOKE_WEIGHTS:
            return build_smoke(self._say)
        source = HubFile.parse(reference)
        if (size := source.size()) >= LARGE_DOWNLOAD:
            raise UserError(
                f"is a download of {size / 1e9:.1f} GB. To allow that, run:\n  stagebench setup --model {name}"
            )
        self._say(f"Downloading {source.name} ({size / 1e6:.0f} MB)")
        return source.download()

    def obstacle(self, name: str) -> str | None:
        """Why a local model cannot be tested on this rig, as far as can be told without loading or downloading it."""
        if (device := self.device(name)) == CPU:
            return None
        if (gpu := self.llama.device(device)) is None:
            return f"this machine has no {'discrete GPU' if device == DISCRETE else f'device {device}'}"
        if (need := self.estimate(name)) is not None and need > (cap := self.room_mib(name)):
            return f"it needs about {need:.0f} MiB at its context, and {device} allows {cap:.0f}"
        if weights := self._inspected(name):
            experts, memory = experts_mib(weights, self.cpu_moe(name, weights)), Hardware.of_this_machine().memory_gib
            if experts > (memory - _SYSTEM_GIB) * 1024 and experts:
                return f"its experts need {experts / 1024:.0f} GiB of system memory, and there are {memory:.0f} in all"
        if need is None and self._rig.vram_cap_gib and gpu.total_mib < 0.9 * self._rig.vram_cap_gib * 1024:
            return f"{device} ({gpu.name}) has {gpu.total_mib} MiB, less than the rig's cap"
        return None

    def estimate(self, name: str) -> float | None:
        weights = self._inspected(name)
        return estimate_mib(self._matrix.models[name], weights, self.cpu_moe(name, weights)) if weights else None

    def _inspected(self, name: str) -> Weights | None:
        path = self.present_weights(name)
        return inspect_weights(path) if path and path.exists() else None

    def rig_manifest(self) -> RigManifest:
        facts = self._rig.model_dump(include={"name", "vram_cap_gib", "min_quantization_bits"})
        return RigManifest(machine=Hardware.of_this_machine(), **facts)

    def describe(self, name: str) -> ModelManifest:
        """Refuses an entry that could not run."""
        model = self._matrix.models[name]
        identity = model.model_dump(mode="json", exclude=_NOT_IDENTITY, exclude_defaults=True)
        if model.levels:
            identity["ladder"] = model.ladder  # a table's order is not compared
        facts: dict[str, Any] = model.model_dump(include={"variant_of", "price", "note", "quantization"})
        try:
            model.api_key()
            if model.local:
                facts |= self._describe_weights(name, model, identity)
        except UserError as error:
            raise UserError(
                f"{self._matrix.where(name)}{f' on {self._rig.host}' if self._rig.host else ''}: {error}"
            ) from None
        return ModelManifest(
            identity=ModelIdentity(**identity), local=model.local, hosted=model.hosted, levels=model.ladder, **facts
        )

    def refuse_unfit(self, model: Model, path: Path) -> None:
        own_template = any(word.startswith("--chat-template") for word in model.server_args)
        if reason := inspect_weights(path).reason_to_refuse(own_template=own_template):
            raise UserError(f"{path.name} {reason}")
        if model.cpu_moe and not experts_mib(inspect_weights(path)):
            raise UserError(f"{path.name} has no experts, so cpu_moe would move nothing; remove that key")

    def _describe_weights(self, name: str, model: Model, identity: dict[str, Any]) -> dict[str, Any]:
        path = self.weights(name)
        weights = inspect_weights(path)
        self.refuse_unfit(model, path)
        identity |= {"weights": weights.sha256, "server build": self.llama.build, "device": self.device(name)}
        identity |= self._rig.model_dump(include={"vram_cap_gib", "threads", "env"}, exclude_defaults=True)
        return {"quantization": weights.quantization, "text_suite_only": weights.sees_images, "rig": model.rig or ""}

    def open(self, name: str, earlier: Serving | None, longest_prompt: int, team: bool, patient: bool = False) -> None:
        from stagebench.serving.model_server import ModelServer  # no xdist worker needs it

        model = self._matrix.models[name]
        launch = self._launch(name, earlier, team) if model.local else None
        self._servers[name] = ModelServer(model, self._rig, launch, lambda note: self._say(f"Note on {name}: {note}"))
        if launch and earlier is None and (remark := self.device_remark(name)):
            self._say(f"Note on {name}: {remark}")
        self._servers[name].open(earlier, longest_prompt, patient=patient)

    def _launch(self, name: str, earlier: Serving | None, team: bool) -> Launch:
        model, weights = self._matrix.models[name], inspect_weights(path := self.weights(name))
        context = context_for(model, weights) * model.choose.slots
        slots = model.team.slots if team else model.choose.slots
        if team and model.team.context:
            context = model.team.context * slots
        # Once it has been measured, "auto" is settled for the run, whatever else has the card by now.
        settled = earlier.cpu_moe if earlier and earlier.compatibility else None
        cpu_moe = self.cpu_moe(name, weights) if settled is None else settled
        return Launch(
            self.llama,
            path,
            self.device(name),
            context,
            slots,
            needed_mib=estimate_mib(model, weights, cpu_moe),
            cpu_moe=cpu_moe,
            on_device_mib=weights_mib(weights, cpu_moe),
            largest_tensor_mib=max(uploaded_mib(weights).values(), default=0),
        )

    def ask(self, name: str, request: Request) -> Reply:
        return self._servers[name].ask(request)

    def note(self, name: str, words: str) -> None:
        self._servers[name].note(words)

    def serving(self, name: str) -> Serving:
        return self._servers[name].serving

    def close(self, name: str) -> str:
        """Returns the server's log."""
        if name not in self._servers:
            return ""
        self._servers[name].close()
        return self._servers[name].log

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for name in list(self._servers):
            self.close(name)
