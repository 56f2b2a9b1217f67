"""The editor's background work, free of Qt. Its callbacks come on worker threads."""
