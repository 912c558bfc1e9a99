"""Scripted agents, and one real outside agent."""

from tests.support.scripted import Say

MINI_SWE_AGENT = {
    "setup": "python3 -m venv /agent && /agent/bin/pip install --quiet mini-swe-agent==2.4.6",
    "command": 'mini --yolo --exit-immediately --model "openai/$STAGEBENCH_MODEL" --task "$(cat $STAGEBENCH_TASK)"',
    "env": {"MSWEA_CONFIGURED": "1", "MSWEA_COST_TRACKING": "ignore_errors", "LITELLM_LOCAL_MODEL_COST_MAP": "True"},
}


def turns_taken(request):
    return sum(message["role"] == "assistant" for message in request["messages"])


def running(*commands):
    """Runs these in our agent's shell, one a step, and submits."""

    def script(request):
        step = turns_taken(request)
        return Say(calls=[("shell", {"command": commands[step]}) if step < len(commands) else ("submit", {})])

    return script
