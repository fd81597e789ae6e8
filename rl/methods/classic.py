"""The baselines: temporal-difference learning from the environment's reward alone."""

from rl.agents.policy import Values
from rl.agents.run import Run
from rl.agents.td import QLearning, Sarsa, SarsaLambda
from rl.checks import require_number


def q_learning(run: Run) -> Values:
    agent = QLearning(run.q_table(), run.settings.alpha, run.settings.gamma)
    run.learning.play(agent)
    return agent.q


def sarsa(run: Run) -> Values:
    agent = Sarsa.new(run.q_table(), run.settings.alpha, run.settings.gamma)
    run.learning.play(agent)
    return agent.q


def sarsa_lambda(run: Run, *, trace_decay: float = 0.9, accumulating: bool = False) -> Values:
    require_number("trace_decay", trace_decay, 0, 1)
    one_step = Sarsa.new(run.q_table(), run.settings.alpha, run.settings.gamma)
    run.learning.play(SarsaLambda.new(one_step, trace_decay, accumulating))
    return one_step.q
