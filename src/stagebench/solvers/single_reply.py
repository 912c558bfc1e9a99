"""One prompt, one reply, no tools."""

from stagebench.cases.case import Case
from stagebench.cases.prompt import case_prompt
from stagebench.records.delivery import Delivery
from stagebench.solvers.contract import read_delivery
from stagebench.solvers.protocol import Sitting, Solution


class SingleReply:
    def solve(self, case: Case, sitting: Sitting) -> Solution:
        messages = sitting.opening(case_prompt(case))
        sitting.journal.write("prompt.txt", "\n\n".join(message["content"] for message in messages))
        reply = sitting.ask(messages)
        sitting.journal.write("reply.txt", reply.text)
        if reply.reasoning:
            sitting.journal.write("reasoning.txt", reply.reasoning)
        return solution_in(reply.text, case, reply.usage.finish_reason)


def solution_in(text: str, case: Case, finish_reason: str | None = "stop") -> Solution:
    reading = read_delivery(text, case.files, finish_reason)
    if reading.contract == "ok":
        return Solution(Delivery(reading.recovered or {}, case.marker.removes))
    return Solution(Delivery(contract=reading.contract, detail=reading.detail), reading.recovered)
