"""Methods that learn a model. Their gains come from planning and optimism, not from segments."""

from typing import TypeVar

from rl.agents.experience import Experience
from rl.agents.planned import Planned
from rl.agents.policy import Values
from rl.agents.run import Run
from rl.agents.sweeping import PrioritizedSweeping
from rl.checks import require_count
from rl.planning.model import with_room

ModelBased = TypeVar("ModelBased", Planned, PrioritizedSweeping)

_INSTALMENT = 1 << 15


def planned(run: Run, *, interval: int = 50, tries_if_random: int = 5) -> Values:
    require_count("interval", interval)
    experience = _no_experience(run, tries_if_random)
    agent = _play(run, Planned.new(experience, run.settings.alpha, run.settings.gamma, interval))
    return agent.learner.q + experience.values[:-1, None]


def prioritized_sweeping(run: Run, *, backups: int = 100, tries_if_random: int = 5) -> Values:
    require_count("backups", backups)
    agent = _play(run, PrioritizedSweeping.new(_no_experience(run, tries_if_random), backups))
    for state in range(run.domain.n_states):
        agent.refresh(state)
    return agent.q


def _no_experience(run: Run, tries_if_random: int) -> Experience:
    require_count("tries_if_random", tries_if_random)
    domain = run.domain
    return Experience.new(domain.n_states, domain.n_actions, run.settings.gamma, tries_if_random)


def _play(run: Run, agent: ModelBased) -> ModelBased:
    """Play every episode, and keep room in the model: any step may bring a new outcome."""
    while not run.learning.finished:
        model = with_room(agent.experience.model, _INSTALMENT)
        agent = agent._replace(experience=agent.experience._replace(model=model))
        run.learning.play(agent, steps=_INSTALMENT)
    return agent
