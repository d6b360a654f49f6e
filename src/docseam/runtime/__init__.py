"""Worker processes, the cluster, files and URLs."""
