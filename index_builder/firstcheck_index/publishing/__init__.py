"""The parts of a build that decide whether to publish, and that make publishing safe."""
