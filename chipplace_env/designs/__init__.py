"""Loading designs by name or path: generators, suites and the catalog of public benchmarks."""
