"""Population-based exploration through repulsive reward shaping (thesis, Algorithm 1)."""

from qcut.jit import tight_kernel
from rl.agents.policy import Values
from rl.agents.population import Population, take_rounds
from rl.agents.run import Run
from rl.agents.td import Sarsa
from rl.checks import require_count, require_number
from rl.shapers.repulsion import named_repulsion

MAX_SUB_AGENTS = 1000

_compiled_take_rounds = tight_kernel(take_rounds)


def rrs(
    run: Run,
    *,
    shaper: str = "punish",
    sub_agents: int = 4,
    sub_episodes: int = 25,
    trace_decay: float = 0.9,
    trace_threshold: float | None = None,
    cutoff: int | None = None,
) -> Values:
    """Sub-agents explore and fill a table, from which a Sarsa agent then goes on learning."""
    require_count("sub_agents", sub_agents, 2, MAX_SUB_AGENTS)
    require_count("sub_episodes", sub_episodes)
    require_number("trace_decay", trace_decay, 0, 1)
    # The sub-agents train within the first episode, and so keep its exploration rate.
    schedule = run.warm_up(sub_episodes, final_epsilon=run.settings.epsilon).schedule
    repulsion = named_repulsion(shaper, schedule, trace_threshold, cutoff)
    principal = Sarsa.new(run.q_table(), run.settings.alpha, run.settings.gamma)
    population = Population.new(principal, repulsion, sub_agents, trace_decay)

    loop = take_rounds if run.domain.live else _compiled_take_rounds
    visits, rngs = run.warm_up_visits, (run.rng, run.world_rng)
    episode = step = 0
    for budget in run.chunks():
        episode, step = loop(run.world, population, schedule, visits, episode, step, budget, *rngs)
        if episode == sub_episodes:
            break
    run.figures["sub_agent_steps"] = run.total_steps
    run.figures["times_shaper_fired"] = int(population.times_fired[0])

    run.learning.play(principal)
    return principal.q
