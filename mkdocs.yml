site_name: chipplace
site_description: Chip macro placement as a Gymnasium environment
theme:
  name: readthedocs
  navigation_depth: 3
use_directory_urls: false
strict: true
hooks: [docs/hooks.py]
exclude_docs: hooks.py
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
markdown_extensions:
  - toc: {permalink: true, toc_depth: 3}
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            # Besides private names, these are the learners' internal hooks.
            filters: ["!^_", "!^(train|run_policy|prefers_gnn_only_network)$"]
            docstring_options: {warn_missing_types: false, returns_multiple_items: false, returns_named_value: false}
nav:
  - Home: index.md
  - tutorial.md
  - Manual:
      - Environments: environment.md
      - designs.md
      - Floorplans: floorplans.md
      - costs.md
      - cells.md
      - timing.md
      - agents.md
      - Integrations: integrations.md
      - repository/examples/README.md
  - results.md
  - API reference:
      - reference/env.md
      - reference/agents.md
  - Project:
      - architecture.md
      - repository/CONTRIBUTING.md
      - repository/CHANGELOG.md
