"""Flows and cuts on networks whose nodes are numbered from zero."""
