"""What the tests stand on: scripted models over real HTTP, throw-away suites, and synthetic records."""
