"""The window's background work, free of Qt. Its callbacks come on worker threads."""
