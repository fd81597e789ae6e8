from .domains.catalogue import load_domain as load_domain
from .domains.catalogue import make_env as make_env
from .experiments.result import Result as Result
from .experiments.result import load_result as load_result
from .experiments.runner import experiment as experiment
