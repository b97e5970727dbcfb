"""A policy whose skill the game can change on any step."""

from dataclasses import dataclass

from playprint.clones.runtime.expressions import Op, Vector
from playprint.clones.runtime.interpolation import interpolated
from playprint.clones.runtime.policy import ClonePolicy
from playprint.clones.runtime.program import Program, build_program
from playprint.clones.runtime.skill import SkillDial
from playprint.clones.runtime.tuning import Tuning


@dataclass(frozen=True, kw_only=True)
class DialledPolicy(ClonePolicy):
    """It is the policy at a skill of 1. `ends` are those at one whole unit of each of the dial's `Turns`."""

    dial: SkillDial
    ends: list[ClonePolicy]


def exported_program(policy: ClonePolicy, tuning: Tuning, may_be_missing: bool = True) -> Program:
    program = build_program(policy, tuning, may_be_missing)
    if not isinstance(policy, DialledPolicy):
        return program
    skill = Vector(Op.INPUT, 1)
    ends = [build_program(end, tuning, may_be_missing) for end in policy.ends]
    actions, memory = interpolated(
        [program.actions, program.memory],
        [[end.actions, end.memory] for end in ends],
        policy.dial.turns_program(skill),
    )
    return Program(program.inputs | {"skill": skill}, actions, memory)
