"""The work that RDDs do on records. Executors import these modules, so they import little themselves."""
