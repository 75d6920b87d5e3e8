"""Events and entities: what every model, index and evaluation starts from."""
