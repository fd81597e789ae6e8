from .domains.catalogue import load_domain as load_domain
from .domains.catalogue import make_env as make_env
