pytest_plugins = ["stagebench.fixtures"]
