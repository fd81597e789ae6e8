"""Taking a segmentation elsewhere: saving it, and putting its labels on rows."""
