from .errors import InputError as InputError
from .logs.discretisers import Bins as Bins
from .logs.discretisers import Cells as Cells
from .logs.discretisers import Discretiser as Discretiser
from .logs.discretisers import Grid as Grid
from .logs.discretisers import KMeans as KMeans
