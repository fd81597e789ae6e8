"""Pictures of a segmentation, its HTML report and its table in a notebook."""
