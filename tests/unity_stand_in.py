"""A stand-in for a Unity build. It speaks through the messages that Unity generated, in an environment of their own.

Three seekers and a guard each see a target on the left or right, and which of three moves is barred.
"""

import argparse
import json
import os
import random
import struct
import uuid

import grpc
from mlagents_envs.communicator_objects.unity_message_pb2 import UnityMessageProto
from mlagents_envs.communicator_objects.unity_rl_output_pb2 import UnityRLOutputProto
from mlagents_envs.communicator_objects.unity_to_external_pb2_grpc import UnityToExternalProtoStub

TEAMS = {"Seeker?team=0": [0, 1], "Seeker?team=1": [2], "Guard?team=0": [3]}
LENGTH = 40
Agents = UnityRLOutputProto.ListAgentInfoProto


def main(port, quits_after):
    channel = grpc.insecure_channel(f"127.0.0.1:{port}", [("grpc.enable_http_proxy", 0)])
    stub, facts = UnityToExternalProtoStub(channel), {"resets": 0}

    def exchange(**output):
        return stub.Exchange(
            UnityMessageProto(header={"status": 200}, unity_output=output), wait_for_ready=True, timeout=120
        )

    welcome = exchange(rl_initialization_output={"name": "stand-in", "communication_version": "1.5.0"})
    given = welcome.unity_input.rl_initialization_input
    assert given.communication_version == "1.5.0"
    assert given.capabilities.hybridActions
    random.seed(given.seed)
    spec = {"num_continuous_actions": 1, "num_discrete_actions": 1, "discrete_branch_sizes": [3]}
    brains = [{"brain_name": name, "action_spec": spec} for name in TEAMS]
    answer, tick, seen, rewards = exchange(), 0, {}, {}
    while answer.header.status == 200:
        orders = answer.unity_input.rl_input
        if orders.command == 1:
            assert uuid.UUID(bytes_le=orders.side_channel[:16]) == uuid.UUID(
                "e951342c-4f7e-11ea-b238-784f4387d1f7"
            )
            facts |= {
                "resets": facts["resets"] + 1,
                "setting": struct.unpack("<iif", orders.side_channel[16:]),
            }
            tick, rewards = 0, {}
        else:
            for name, agents in TEAMS.items():
                for agent, action in zip(agents, orders.agent_actions[name].value, strict=True):
                    target, barred = seen[agent]
                    assert (
                        name.startswith("Guard")
                        or action.discrete_actions[0] != barred
                        or not any(action.continuous_actions)
                    )
                    rewards[agent] = action.continuous_actions[0] * target
        if (tick := tick + 1) == quits_after:
            stub.Exchange(UnityMessageProto(header={"status": 400}), timeout=30)
            return
        infos = {name: {"value": []} for name in TEAMS}
        for name, agent in ((name, agent) for name, agents in TEAMS.items() for agent in agents):
            target, barred = seen[agent] = random.choice([-1, 1]), random.randrange(3)
            sensors = [{"name": "Target", "shape": [2], "float_data": {"data": [target, barred]}}]
            common = {"id": agent, "observations": sensors, "reward": rewards.get(agent, 0)}
            # An agent's end and its next beginning come in one message.
            infos[name]["value"] += [common | {"done": True, "max_step_reached": agent == 2}] * (
                tick % LENGTH == 1 < tick
            )
            infos[name]["value"].append(common | {"action_mask": [move == barred for move in range(3)]})
        answer = exchange(
            rl_output={"agentInfos": {name: Agents(**own) for name, own in infos.items()}},
            rl_initialization_output={"brain_parameters": brains},
        )
        brains = []
    with open(os.environ["STAND_IN_FACTS"], "w") as file:  # noqa: PTH123
        json.dump(facts, file)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--mlagents-port")
    parser.add_argument("--quits-after", type=int)
    arguments, _ = parser.parse_known_args()
    main(arguments.mlagents_port, arguments.quits_after)
